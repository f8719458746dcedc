package settings

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/models"
	"github.com/durableclause/durableclause/internal/ordered"
)

// checkPrices refuses a price that would count some tokens as free without saying so. A stored run may have one, so api does not.
func (s Settings) checkPrices() error {
	for _, name := range ordered.Keys(s.Prices) {
		price := s.Prices[name]
		listed, _ := models.Latest().Find(name)
		hasInput := price.Input != 0 || price.Free.Input
		hasOutput := price.Output != 0 || price.Free.Output
		if listed.Price == (models.Price{}) && (!hasInput || !hasOutput) {
			return fmt.Errorf("%s has no built-in price, so its price needs both input and output; write 0 for one that is free", name)
		}
	}
	return s.Budget().CheckPrices()
}

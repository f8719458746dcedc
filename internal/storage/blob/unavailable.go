package blob

import (
	"context"
	"errors"
	"net/http"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

// UnavailableWords start the message of an UnavailableError, which is all that is left of one in a failed query.
const UnavailableWords = "the blob store is not available"

// UnavailableError is a failure of S3 that may end by itself. Temporal's failures keep the name of this type.
type UnavailableError struct{ cause error }

func (e *UnavailableError) Error() string { return UnavailableWords + ": " + e.cause.Error() }
func (e *UnavailableError) Unwrap() error { return e.cause }

// markIfTransient leaves alone a refusal, such as of the credentials.
func markIfTransient(err error) error {
	response, ok := errors.AsType[*awshttp.ResponseError](err)
	if !ok || errors.Is(err, context.Canceled) {
		return err
	}
	// A request that got no response has the status 0.
	if status := response.HTTPStatusCode(); status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return &UnavailableError{cause: err}
	}
	return err
}

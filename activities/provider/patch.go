package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
)

// patch is what go-openai's types cannot express of a JSON object, to be added after the library has written it.
type patch struct {
	members fields
	// lists holds the patches of objects within this one, by the name of their list and their position in it.
	lists map[string]map[int]patch
}

func (p *patch) isEmpty() bool { return len(p.members) == 0 && len(p.lists) == 0 }

// set adds or replaces a member.
func (p *patch) set(name string, value json.RawMessage) {
	if p.members == nil {
		p.members = fields{}
	}
	p.members[name] = value
}

// nest patches one object of a list.
func (p *patch) nest(list string, position int, inner patch) {
	if inner.isEmpty() {
		return
	}
	if p.lists == nil {
		p.lists = map[string]map[int]patch{}
	}
	if p.lists[list] == nil {
		p.lists[list] = map[int]patch{}
	}
	p.lists[list][position] = inner
}

// apply returns the patched object. Values that it does not touch keep their bytes, so a schema keeps its order.
func (p *patch) apply(object json.RawMessage) (json.RawMessage, error) {
	if p.isEmpty() {
		return object, nil
	}
	var members fields
	if err := json.Unmarshal(object, &members); err != nil {
		return nil, err
	}
	for name, patches := range p.lists {
		list, err := applyToList(members[name], patches)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		members[name] = list
	}
	maps.Copy(members, p.members)
	return json.Marshal(members)
}

func applyToList(list json.RawMessage, patches map[int]patch) (json.RawMessage, error) {
	var objects []json.RawMessage
	if err := json.Unmarshal(list, &objects); err != nil {
		return nil, err
	}
	for position, inner := range patches {
		patched, err := inner.apply(objects[position])
		if err != nil {
			return nil, err
		}
		objects[position] = patched
	}
	return json.Marshal(objects)
}

// temperatureFor returns a temperature as go-openai takes it. It patches in one that the library would round, or omit as zero.
func temperatureFor(temperature float64, extra *patch) float32 {
	narrow := float32(temperature)
	if exact := encode(temperature); narrow == 0 || !bytes.Equal(exact, encode(narrow)) {
		extra.set("temperature", exact)
	}
	return narrow
}

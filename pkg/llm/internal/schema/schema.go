// Package schema checks a reply against the part of JSON Schema that servers
// use for structured output: type, enum, const, anyOf, properties, required,
// additionalProperties, items, minimum, maximum, and bounds on lengths and
// item counts. Other keywords are not checked.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"
)

// Validate returns the first way in which text breaks the schema.
func Validate(schema json.RawMessage, text string) error {
	var rules, value any
	if err := json.Unmarshal(schema, &rules); err != nil {
		return fmt.Errorf("the schema is not JSON: %w", err)
	}
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return fmt.Errorf("the reply is not JSON: %w", err)
	}
	return check(rules, value, "the reply")
}

func check(schema, value any, where string) error {
	if schema == false {
		return fmt.Errorf("%s is not allowed", where)
	}
	rules, _ := schema.(map[string]any)
	if err := checkChoice(rules, value, where); err != nil {
		return err
	}
	switch v := value.(type) {
	case float64:
		return within(rules, "minimum", "maximum", v, where)
	case string:
		return within(rules, "minLength", "maxLength", float64(utf8.RuneCountInString(v)), "the length of "+where)
	case []any:
		for i, item := range v {
			if err := check(rules["items"], item, fmt.Sprintf("%s[%d]", where, i)); err != nil {
				return err
			}
		}
		return within(rules, "minItems", "maxItems", float64(len(v)), "the length of "+where)
	case map[string]any:
		return checkObject(rules, v, where)
	}
	return nil
}

// checkChoice applies the keywords that list alternatives.
func checkChoice(rules map[string]any, value any, where string) error {
	equal := func(option any) bool { return reflect.DeepEqual(option, value) }
	if want, ok := rules["const"]; ok && !equal(want) {
		return fmt.Errorf("%s is not %v", where, want)
	}
	for _, choice := range []struct {
		keyword string
		fits    func(any) bool
	}{
		{"type", func(name any) bool { return hasType(value, name) }},
		{"enum", equal},
		{"anyOf", func(option any) bool { return check(option, value, where) == nil }},
	} {
		rule, ok := rules[choice.keyword]
		options, isList := rule.([]any)
		if !isList {
			options = []any{rule}
		}
		if ok && !slices.ContainsFunc(options, choice.fits) {
			return fmt.Errorf("%s does not match %s %v", where, choice.keyword, rule)
		}
	}
	return nil
}

func hasType(value, name any) bool {
	switch v := value.(type) {
	case bool:
		return name == "boolean"
	case float64:
		return name == "number" || name == "integer" && v == math.Trunc(v)
	case string:
		return name == "string"
	case []any:
		return name == "array"
	case map[string]any:
		return name == "object"
	}
	return name == "null"
}

func checkObject(rules, object map[string]any, where string) error {
	required, _ := rules["required"].([]any)
	for _, name := range required {
		if _, ok := object[fmt.Sprint(name)]; !ok {
			return fmt.Errorf("%s lacks %v", where, name)
		}
	}
	properties, _ := rules["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		rule, ok := properties[name]
		if !ok {
			rule = rules["additionalProperties"]
		}
		if err := check(rule, object[name], where+"."+name); err != nil {
			return err
		}
	}
	return nil
}

func within(rules map[string]any, low, high string, x float64, where string) error {
	if bound, ok := rules[low].(float64); ok && x < bound {
		return fmt.Errorf("%s is below %v", where, bound)
	}
	if bound, ok := rules[high].(float64); ok && x > bound {
		return fmt.Errorf("%s is above %v", where, bound)
	}
	return nil
}

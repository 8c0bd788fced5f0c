package client

import (
	"fmt"
	"net/url"
	"reflect"
	"strings"
)

// encode writes a struct's fields under the names that the server reads them by.
func encode[Params any](params Params) url.Values {
	values, v := url.Values{}, reflect.ValueOf(params)
	for _, field := range reflect.VisibleFields(v.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("query"), ",")
		if name == "" {
			continue
		}
		switch value := v.FieldByIndex(field.Index).Interface().(type) {
		case []string:
			values[name] = value
		default:
			if text := fmt.Sprint(value); text != "" {
				values.Set(name, text)
			}
		}
	}
	return values
}

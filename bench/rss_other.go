//go:build !linux && !darwin

package main

import "errors"

func peakRSS() (int64, error) {
	return 0, errors.ErrUnsupported
}

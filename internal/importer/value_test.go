package importer

import (
	"errors"
	"math"
	"strings"
	"testing"
)

func TestNumericIDs(t *testing.T) {
	for value, want := range map[string]uint64{
		"0": 0, "0.0": 0, "17850": 17850, "17850.0": 17850, "17850.000": 17850, "17850,0": 17850,
		"18446744073709551615": math.MaxUint64,
	} {
		if got, err := parseUser(value); err != nil || got != (userID{number: want}) {
			t.Errorf("%q: got %+v, %v; want %d", value, got, err, want)
		}
	}
}

func TestTextIDsStayAsTyped(t *testing.T) {
	for _, value := range []string{
		"00001", "007.0", "-5", "+5", "5.", "123.456", "18446744073709551616", "12e45678", "1e10", "10.0.0.0",
		"192.168.100.200", "6f1c2a9e-0b1d-4c5e-8f3a-1e10e10e10e1", "张三", "Nan",
	} {
		if got, err := parseUser(value); err != nil || got.text != value || isMissing(value) {
			t.Errorf("%q: got %+v, %v", value, got, err)
		}
	}
}

func TestDamagedIDs(t *testing.T) {
	for value, want := range map[string]error{
		"1.38E+10": errLostDigits, "1,38E+10": errLostDigits, "1e+05": errLostDigits, "1.38e10": errLostDigits,
		"9007199254740992.0": errLostDigits, "17,850": errThousands, "17.000": errThousands, "17,000": errThousands,
		"#REF!": errFormulaCell, "caf\xe9": errEncoding, "a\nb": errControl,
		strings.Repeat("x", MaxValueBytes+1): errLongValue,
	} {
		if got, err := parseUser(value); !errors.Is(err, want) {
			t.Errorf("%q: got %+v, %v; want %v", value, got, err, want)
		}
	}
}

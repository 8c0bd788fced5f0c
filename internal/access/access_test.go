package access

import (
	"errors"
	"testing"
)

func TestCheck(t *testing.T) {
	both, one := Policy{Password: "full", ReadPassword: "read"}, Policy{Password: "full"}
	for _, tc := range []struct {
		policy   Policy
		password string
		want     Level
	}{
		{both, "full", Write},
		{both, "read", Read},
		{both, "ful", None},
		{both, "", None},
		{one, "", None},
		{Policy{}, "any", Write},
	} {
		if got := tc.policy.Check([]byte(tc.password)); got != tc.want {
			t.Errorf("%+v with %q: got level %d, want %d", tc.policy, tc.password, got, tc.want)
		}
	}
}

// The addresses are only judged, never opened.
func TestOnlyLoopbackNeedsNoPassword(t *testing.T) {
	for address, exposed := range map[string]bool{
		"127.0.0.1:6380": false, "127.1.2.3:6380": false, "[::1]:6380": false,
		":6380": true, "0.0.0.0:6380": true, "[::]:6380": true, "192.0.2.1:6380": true, "[::ffff:192.0.2.1]:6380": true,
	} {
		if _, err := (Policy{}).resolve(address); errors.Is(err, ErrNeedsPassword) != exposed || (err != nil) != exposed {
			t.Errorf("%s without a password: got %v", address, err)
		}
		if _, err := (Policy{Password: "full"}).resolve(address); err != nil {
			t.Errorf("%s with a password: %v", address, err)
		}
	}
}

func TestListenRefusesPasswordsThatProtectNothing(t *testing.T) {
	for _, policy := range []Policy{{ReadPassword: "read"}, {Password: "same", ReadPassword: "same"}} {
		if listener, err := policy.Listen(t.Context(), "127.0.0.1:0"); err == nil {
			t.Errorf("%+v was accepted", policy)
			_ = listener.Close()
		}
	}
}

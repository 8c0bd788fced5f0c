package server_test

import "testing"

func connectToShop(t *testing.T) *conn {
	c := connect(t)
	c.run(
		"RC.TRACK login 2019-01-07 1 2 ada", "SETBIT login:2019-01-08 1 1", "RC.TRACK login 2019-01-09 1 2",
		"RC.TRACK buy 2019-01-09 2", "SETBIT country:cn 2 1", "PFADD uv:2019-01-07 a b", "PFADD uv:2019-01-08 b c",
	)
	return c
}

func TestReportsAreArraysOfMaps(t *testing.T) {
	c := connectToShop(t)
	c.want("RC.SERIES login[2019-01-08]", `[["period" "2019-01-08" "users" 1 "complete" 1]]`)
	c.run("HELLO 3")
	for line, want := range map[string]string{
		"RC.SERIES login per WEEK BY country LIMIT 1":   `[{"period" "2019-01-07" "users" 1 "complete" false "segment" "country:cn"}]`,
		"RC.SERIES login[2019-01-08] ROLLING 2 DETAILS": `[{"period" "2019-01-08" "users" 3 "complete" true "query" "login[2019-01-07..2019-01-08]"}]`,
		"RC.RETENTION login[2019-01-08] COHORT any PERIODS 1": `[{"cohort" "2019-01-08" "size" 1 "offset" 0 "users" 1 "complete" true} ` +
			`{"cohort" "2019-01-08" "size" 1 "offset" 1 "users" 1 "complete" true}]`,
		"RC.RETENTION login[2019-01-07] RETURN buy UNBOUNDED": `[{"cohort" "2019-01-07" "size" 3 "offset" 0 "users" 1 …`,
		"RC.LIFECYCLE login[2019-01-09]":                      `[{"period" "2019-01-09" "new" 0 "returning" 1 "resurrected" 1 "dormant" 0 "complete" true}]`,
		`RC.STICKINESS login WHERE "not country:cn"`:          `[{"days" 1 "users" 1} {"days" 2 "users" 0} {"days" 3 "users" 1}]`,
		"RC.FUNNEL login[2019-01-07] buy":                     `[{"step" 1 "event" "login" "users" 3} {"step" 2 "event" "buy" "users" 1}]`,
		"RC.FUNNEL login[2019-01-07] login buy within 1":      `[…{"step" 3 "event" "buy" "users" 0}]`,
		"RC.USER ada":             `[{"event" "login" "active_days" 1 "first" "2019-01-07" "last" "2019-01-07" "current_streak" 0 "longest_streak" 1}]`,
		"RC.USER 2 login DETAILS": `[{"event" "login" …"days" ["2019-01-07" "2019-01-09"]}]`,
		"RC.USER nobody buy":      `[{"event" "buy" "active_days" 0 "first" nil …`,
		"RC.USER nobody DETAILS":  `[]`,
		"RC.UV uv[2019-01]":       `[{"estimate" 3 "standard_error" double(0.02) "keys" 2}]`,
		"RC.EVENTS LIMIT 1":       `[{"name" "login" "kind" "event" "days" 3 "first" "2019-01-07" "last" "2019-01-09" "entries" 6 …`,
		"RC.EVENTS OFFSET 3":      `[{"name" "uv" "kind" "uv" "days" 2 "first" "2019-01-07" "last" "2019-01-08" "entries" nil …`,

		"RC.SERIES logn":            "-ERR …the nearest name is login",
		"RC.SERIES login PER":       "-ERR PER needs a value",
		"RC.SERIES login PER year":  "-ERR …day, week or month",
		"RC.SERIES login ROLLING 0": "-ERR ROLLING needs a whole number, 1 or more",
		"RC.STICKINESS login PER x": "-ERR unknown keyword 'PER': the command takes WHERE, DETAILS",
		"RC.EVENTS LIMIT -1":        "-ERR LIMIT needs a whole number, 0 or more",
		"RC.FUNNEL login":           "-ERR wrong number of arguments for 'rc.funnel' command",
		"RC.UV login":               "-ERR …count it exactly with count",
	} {
		c.want(line, want)
	}
	c.run("SELECT 1")
	c.want("RC.EVENTS", "[]")
}

func TestReportsSeeTheirTransaction(t *testing.T) {
	c := connectToShop(t)
	c.run("MULTI", "SETBIT login:2019-01-08 9 1", "RC.SERIES login[2019-01-08]", "RC.SERIES logn", "PFADD uv:2019-01-08 d", "RC.UV uv")
	c.want("EXEC", `[0 [["period" "2019-01-08" "users" 2 "complete" 1]] -ERR … 1 [["estimate" 4 "standard_error" "0.03" "keys" 2]]]`)
	c.want(`EVAL "redis.call('RC.TRACK', 'buy', '2019-01-09', 1); redis.setresp(3); return redis.call('RC.FUNNEL', 'login', 'buy')[2].map.users" 0`, "2")
	c.want(`EVAL_RO "return #redis.call('RC.EVENTS') + #redis.call('RC.USER', 1) + #redis.call('RC.UV', 'uv')" 0`, "7")
}

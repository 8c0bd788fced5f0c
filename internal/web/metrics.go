package web

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has only labels that the server chooses, so that no client can grow them.
type metrics struct {
	registry    *prometheus.Registry
	requests    *prometheus.CounterVec
	seconds     *prometheus.HistogramVec
	connections prometheus.Gauge
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	gauge := func(name, help string, labels prometheus.Labels, read func() int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
	}
	gauge("rollcall_build_info", "Always 1.", prometheus.Labels{"version": s.Version}, func() int64 { return 1 })
	registry.MustRegister(storeCollector{s})
	if s.RedisActivity != nil {
		gauge("rollcall_resp_connections", "Open connections to the Redis port.", nil, func() int64 {
			clients, _ := s.RedisActivity()
			return clients
		})
		add.NewCounterFunc(prometheus.CounterOpts{Name: "rollcall_resp_commands_total", Help: "Commands run on the Redis port."}, func() float64 {
			_, commands := s.RedisActivity()
			return float64(commands)
		})
	}
	for name, g := range map[string]*gate{"queries": s.queries, "transfers": s.transfers, "bodies": s.bodies} {
		gauge("rollcall_http_running", "Requests that have a turn.", prometheus.Labels{"queue": name}, g.inside.Load)
		gauge("rollcall_http_waiting", "Requests that wait for a turn.", prometheus.Labels{"queue": name}, g.waiting.Load)
	}
	return &metrics{
		registry:    registry,
		connections: add.NewGauge(prometheus.GaugeOpts{Name: "rollcall_http_connections", Help: "Open HTTP connections."}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "rollcall_http_requests_total", Help: "HTTP requests that have ended.",
		}, []string{"operation", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rollcall_http_request_duration_seconds", Help: "Time from a request to the end of its reply.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .01, .025, .1, .25, 1, 2.5, 10, 30},
		}, []string{"operation"}),
	}
}

func (m *metrics) observe(operation string, status int, took time.Duration) {
	m.requests.WithLabelValues(operation, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(operation).Observe(took.Seconds())
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

var (
	storeUpMetric = prometheus.NewDesc("rollcall_store_up", "1 if the store runs transactions, and 0 if it has failed.", nil, nil)
	keysMetric    = prometheus.NewDesc("rollcall_keys", "Keys in a database.", []string{"db"}, nil)
)

// A storeCollector stops at the first failure, since each may take as long as a cluster's timeout.
type storeCollector struct{ server *Server }

func (storeCollector) Describe(out chan<- *prometheus.Desc) {
	out <- storeUpMetric
	out <- keysMetric
}

func (c storeCollector) Collect(out chan<- prometheus.Metric) {
	up := 1.0
	for n, db := range c.server.databases {
		count, err := db.Keys()
		if err != nil {
			up = 0
			break
		}
		out <- prometheus.MustNewConstMetric(keysMetric, prometheus.GaugeValue, float64(count), strconv.Itoa(n))
	}
	out <- prometheus.MustNewConstMetric(storeUpMetric, prometheus.GaugeValue, up)
}

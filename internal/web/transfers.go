package web

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/rollcall/rollcall"
	"github.com/rollcall/rollcall/internal/api"
	"github.com/rollcall/rollcall/internal/table"
)

const (
	jsonLinesType = "application/x-ndjson"
	parquetType   = "application/vnd.apache.parquet"
	zipType       = "application/zip"
)

var exportTypes = map[rollcall.ExportFormat]string{
	rollcall.ExportCSV: csvType, rollcall.ExportJSONLines: jsonLinesType, rollcall.ExportParquet: parquetType,
}

func (s *Server) addTransfers() {
	handle(s, endpoint{
		route: "GET /users/download", id: "download", summary: "Stream all the users that a query describes",
		cost: long, streams: []string{textType, csvType, jsonType, binaryType},
	}, downloadUsers)
	handle(s, endpoint{
		route: "GET /export", id: "export", summary: "Stream events and segments as a file that import reads back",
		cost: long, streams: []string{csvType, jsonLinesType, parquetType},
	}, func(c *call, p *api.ExportParams) (rollcall.ExportSummary, error) {
		return c.db.Export(c.ctx, c.stream(exportTypes[p.Format], "export."+string(p.Format)), p.Format, p.Names...)
	})
	handle(s, endpoint{
		route: "GET /backup", id: "backup", summary: "Stream one consistent state of all databases",
		needs: writer, cost: long, streams: []string{zipType, binaryType},
	}, func(c *call, p *api.BackupParams) (rollcall.BackupInfo, error) {
		if p.Format == "data" {
			return c.db.StreamBackup(c.ctx, c.stream(binaryType, "data"))
		}
		return c.db.ZipBackup(c.ctx, c.stream(zipType, "backup.zip"))
	})

	upload := handle(s, endpoint{route: "POST /import", id: "import", summary: "Store a file, whole or not at all", needs: writer, cost: long}, importFile)
	upload.RequestBody = &huma.RequestBody{
		Required: true, Description: "CSV, JSON Lines, Parquet, an access log, a list of ids or a Roaring file, which may be compressed with gzip or zstd",
		Content: map[string]*huma.MediaType{
			binaryType:            fileSchema,
			"multipart/form-data": {Schema: &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": fileSchema.Schema}}},
		},
	}

	handleBody(s, endpoint{route: "POST /redis/import", id: "redis-import", needs: owner},
		func(c *call, r *api.RedisRequest) (rollcall.RedisReport, error) { return c.db.CopyFromRedis(c.ctx, *r) })
	handleBody(s, endpoint{route: "POST /redis/export", id: "redis-export", needs: owner},
		func(c *call, r *api.RedisRequest) (rollcall.RedisReport, error) { return c.db.CopyToRedis(c.ctx, *r) })
}

func downloadUsers(c *call, p *api.DownloadParams) (result api.Downloaded, err error) {
	switch users := c.db.Users(c.ctx, p.Q); p.Format {
	case "text":
		err = table.WriteLines(c.stream(textType, "users.txt"), users)
	case "csv":
		err = table.WriteCSVList(c.stream(csvType, "users.csv"), "user", users)
	case "json":
		err = table.WriteJSONList(c.stream(jsonType, "users.json"), users)
	default:
		result.Bits, err = c.db.WriteRoaring(c.ctx, c.stream(binaryType, "users.roaring"), p.Q, p.Format == "roaring64")
	}
	return result, err
}

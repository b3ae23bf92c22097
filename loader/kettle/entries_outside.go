package kettle

import (
	"cmp"
	"strings"

	"github.com/ladle-etl/ladle/loader"
)

func outsideEntries() []entryType {
	return []entryType{
		{"SQL", "SQL", sqlEntry},
		{"CHECK_DB_CONNECTIONS", "Check Db connections", connectionsEntry},
		{"MAIL", "Mail", mailEntry},
		{"HTTP", "HTTP", httpEntry},
		{"SHELL", "Shell", shellEntry},
	}
}

func sqlEntry(e *entry) {
	script, file, substitute := e.text("sql"), e.text("sqlfilename"), e.flag("useVariableSubstitution")
	if substitute {
		script = withVariables(script)
	}
	e.ignore("sendOneStatement") // a script is split where its database would split it
	switch connection := e.connection("connection"); {
	case e.flag("sqlfromfile"):
		e.emit("sql", options{"connection", connection, "file", e.filePath(file), "substitute", substitute})
	case strings.TrimSpace(script) == "":
		e.emit("connect", options{"connection", connection})
	default:
		e.emit("sql", options{"connection", connection, "script", strings.TrimSpace(script), "substitute", substitute && strings.Contains(script, "${")})
	}
}

func connectionsEntry(e *entry) {
	for _, listed := range e.all("connections/connection") {
		one := part{element: listed, file: e.file}
		e.emit("connect", options{"connection", one.connection("name")})
		listed.ignore("waitfor", "waittime") // how long Kettle keeps it open
	}
}

func mailEntry(e *entry) {
	// What Kettle would miss only as it sends, a variable asks for before the job starts.
	from, to := cmp.Or(strings.TrimSpace(e.setting("replyto")), "${MAIL_FROM}"), strings.Fields(e.setting("destination"))
	if name := strings.TrimSpace(e.setting("replytoname")); name != "" {
		from = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `" <` + from + ">"
	}
	if len(to) == 0 {
		to = []string{"${MAIL_TO}"}
	}
	settings := options{
		"server", cmp.Or(strings.TrimSpace(e.setting("server")), "${MAIL_SERVER}"), "port", cmp.Or(strings.TrimSpace(e.setting("port")), "25"),
		"from", from, "to", to, "cc", strings.Fields(e.setting("destinationCc")), "bcc", strings.Fields(e.setting("destinationBCc")),
		"reply_to", strings.Fields(e.setting("replyToAddresses")), "subject", e.setting("subject"),
	}
	switch secure := e.flag("use_secure_auth"); {
	case !e.flag("use_auth"):
		settings = append(settings, "tls", "none")
	case secure && strings.EqualFold(e.text("secureconnectiontype"), "TLS"):
		settings = append(settings, "tls", "starttls")
	case secure:
		settings = append(settings, "tls", "implicit")
	}
	if e.flag("use_auth") {
		settings = append(settings, "user", e.setting("auth_user"), "password", e.file.secret(e.name, e.text("auth_password")))
	}
	attach := false
	for _, kind := range e.all("filetypes/filetype") {
		attach = kind.own() == "GENERAL" || attach
	}
	settings = append(settings, "attach_outputs", e.flag("include_files") && attach)
	e.emit("mail", append(settings, map[bool]string{true: "html", false: "body"}[e.flag("use_HTML")], e.mailText()))
	e.ignore("auth_user", "auth_password", "secureconnectiontype", "include_files", "zip_files", "zip_name", "encoding",
		"use_Priority", "priority", "importance", "sensitivity", "include_date", "contact_person", "contact_phone")
}

func (e *entry) mailText() string {
	parts, gap := []string{tidyLines(e.setting("comment"))}, map[bool]string{true: "<br><br>", false: "\n\n"}[e.flag("use_HTML")]
	if e.flag("include_date") {
		parts = append(parts, "Date: ${job_time}")
	}
	if !e.flag("only_comment") {
		parts = append(parts, "Job: ${job_name}")
		if contact := strings.TrimSpace(e.setting("contact_person") + " " + e.setting("contact_phone")); contact != "" {
			parts = append(parts, "Contact: "+contact)
		}
		parts = append(parts, "${job_errors}")
	}
	return cmp.Or(strings.TrimPrefix(strings.Join(parts, gap), gap), " ")
}

func httpEntry(e *entry) {
	target := e.filePath(e.text("targetfilename"))
	if extension := e.setting("targetfilename_extention") + e.setting("targetfilename_extension"); e.flag("date_time_added") {
		e.emitStamp("yyyMMdd_HHmmss")
		target = strings.TrimSuffix(target+"_"+stampVariable+"."+extension, ".")
	}
	var headers loader.Pairs
	for _, header := range e.all("headers/header") {
		headers = append(headers, loader.Pair{Key: withVariables(header.text("header_name")), Value: withVariables(header.text("header_value"))})
	}
	e.emit("webhook", options{
		"url", e.setting("url"), "method", "get", "save", target, "headers", headers,
		"user", e.setting("username"), "password", e.file.secret(e.name, e.text("password")),
	})
	if e.ignore("addfilenameresult", "url_fieldname", "upload_fieldname", "dest_fieldname"); e.text("proxy_host") == "" {
		e.ignore("proxy_port", "non_proxy_hosts")
	} else {
		e.unsupportedf("%s: a proxy of its own is not supported", e.kind).Hintf("Set HTTPS_PROXY in the environment.")
	}
}

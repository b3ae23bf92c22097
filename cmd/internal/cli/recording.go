package cli

import (
	"cmp"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ladle-etl/ladle/cmd/catalog"
	"github.com/ladle-etl/ladle/cmd/repository"
	"github.com/ladle-etl/ladle/cmd/runlog"
	"github.com/ladle-etl/ladle/configs"
	"github.com/ladle-etl/ladle/loader"
	"github.com/ladle-etl/ladle/loader/job"
)

// recording is what accounts for a run or load.
type recording struct {
	unlogged bool // the command keeps out of the user's run log
	logged   bool // there is a run log
	recorder *runlog.Recorder
	journal  *tellingJournal
	hider    runlog.Hider
}

// stateDir is the user's own folder for the run log. Unlike the current folder, it is the same under cron, and can be written.
func stateDir() string {
	if dir := os.Getenv("LADLE_STATE_DIR"); dir != "" {
		return dir
	}
	base := os.Getenv("XDG_STATE_HOME")
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows":
		base, _ = os.UserCacheDir() // %LocalAppData%
	case runtime.GOOS == "darwin":
		base, _ = os.UserConfigDir()
	default:
		home := os.Getenv("HOME")
		if home == "" { // as for a service of systemd
			if current, err := user.Current(); err == nil {
				home = current.HomeDir
			}
		}
		base = filepath.Join(home, ".local", "state")
	}
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "ladle")
}

// runLog gives nil where it is off.
func (a *app) runLog(config *configs.Config) (*runlog.Log, error) {
	wanted := config.RunLog
	if wanted.Off || a.unlogged {
		return nil, nil
	}
	settings := runlog.Settings{
		Dialects: catalog.Dialects(), Steps: a.registry, Dir: a.process.StateDir, KeepRuns: wanted.KeepRuns, KeepDays: wanted.KeepDays,
	}
	if wanted.Connection != "" {
		profile, err := config.Profile(wanted.Connection)
		if err != nil {
			return nil, err
		}
		settings.Profile = &profile
	}
	return runlog.New(settings)
}

// recorded makes run or load account for itself, however it ends: in the run log, the log and the metrics.
func (a *app) recorded(cmd *cobra.Command) *cobra.Command {
	var metrics string
	cmd.Flags().StringVar(&metrics, "metrics-file", "", "Write the run's figures to this `FILE`, in Prometheus's text format, also on failure.")
	perform := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dryRun, _ := cmd.Flags().GetBool("dry-run")
		config, err := a.config()
		if err != nil { // the command will say so, and that is a failure to record too
			config = configs.FromEnv(a.process.Env)
		}
		subject := a.subject(cmd, args, config)
		a.startRecording(subject, config, dryRun)
		started := a.recorder.Run()
		if events := a.logging.events; events != nil {
			a.logging.events = events.WithAttrs([]slog.Attr{slog.String("run", started.ID)})
		}
		a.events().Info("run started", "source", started.Source, "params", started.Params, "dry_run", dryRun, "host", started.Host, "user", started.User)

		err = perform(cmd, args)

		ending := a.ending()
		ending.Status, ending.Errors = a.verdict(cmd.Context(), err)
		run := a.recorder.Finish(ending)
		if metrics != "" && !dryRun {
			if err := runlog.WriteMetrics(metrics, subject.Name, run); err != nil {
				a.log().Warn("the metrics were not written: " + err.Error())
			}
		}
		a.logEnd(run, a.journal)
		return err
	}
	return cmd
}

func (a *app) startRecording(subject runlog.Subject, config *configs.Config, dryRun bool) {
	log, err := a.runLog(config)
	if err != nil && !dryRun {
		a.log().Warn("this run is not in the run log: " + loader.Errors(err)[0].Summary())
	}
	a.hider, a.journal = subject.Hider, &tellingJournal{app: a, told: map[string]bool{}}
	if a.logged = log != nil; log == nil {
		a.recorder = runlog.Unlogged(subject, a.registry)
	} else if dryRun {
		a.recorder = log.DryRun(subject, a.log())
	} else {
		a.recorder = log.Start(subject, a.log())
	}
	a.journal.Journal = a.recorder
}

// subject tells what is run from the command line alone, since its file may prove unreadable.
func (a *app) subject(cmd *cobra.Command, args []string, config *configs.Config) (s runlog.Subject) {
	s.AsOf, _ = cmd.Flags().GetString("as-of")
	params, _ := cmd.Flags().GetStringArray("param")
	s.Params = job.ByName(params)
	s.Hider = runlog.NewHider(s.Params, config.Variables, job.ByName(a.process.Env))
	if into, err := cmd.Flags().GetString("into"); err == nil {
		connection, table := dimensionAddress(into, config.Defaults[dimensionKind].Settings)
		s.Name, s.Kind, s.Source = cmp.Or(table, "load"), "load", connection+":"+table
		s.Params["source"] = strings.Join(args, " ")
		return s
	}
	s.Kind, s.Source = "file", args[0]
	name, inRepository := strings.CutPrefix(args[0], repository.Prefix)
	if inRepository {
		name, _, _ = strings.Cut(name, "@")
	} else if path, err := filepath.Abs(name); err == nil {
		s.Source = path
	}
	s.Name = strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	return s
}

// identify tells the run's record which file it runs.
func (a *app) identify(file job.File, parsed job.Parsed) {
	var revision int64
	if source, is := a.files.(*repository.Source); is {
		revision = source.Revision()
	}
	switch {
	case a.recorder == nil:
	case parsed.Job != nil:
		a.recorder.Identify(parsed.Job.Name, "job", file.ID, revision)
	case parsed.Pipeline != nil:
		a.recorder.Identify(parsed.Pipeline.Name, "pipeline", file.ID, revision)
	}
}

func (a *app) ending() (ending runlog.Ending) {
	switch result := a.outcome.result.(type) {
	case *loader.Report:
		ending.Pipeline = result
	case *job.Report:
		ending.Tasks = result.Tasks
	case *backfill:
		for _, e := range result.Extracts {
			if report := e.Report; report != nil {
				ending.Tasks = append(ending.Tasks, &job.TaskReport{
					Name: e.File, Kind: "load", Status: job.Status(report.Status), Attempts: 1, Seconds: report.Seconds, Pipeline: report,
				})
			}
		}
	}
	return ending
}

// resumeCommand repeats the connections, without which the rest of the job would go to other databases.
func (a *app) resumeCommand() string {
	words := []string{"run", a.named, "--resume"}
	for _, given := range a.connections {
		name, url, _ := strings.Cut(given, "=")
		words = append(words, "--connection", name+"="+configs.Redact(url))
	}
	return shellLine(words...)
}

package cmdline

import (
	"cmp"
	"context"
	"slices"

	"labctl/internal/engine/ansible/config"
	"labctl/internal/engine/ansible/diag"
	"labctl/internal/engine/ansible/inventory"
	"labctl/internal/engine/ansible/vault"
	"labctl/internal/engine/ansible/yaml"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/tool"
)

// Setup is what a command works with once its options are read.
type Setup struct {
	Config *config.Config // with the command line laid over it
	Vault  *vault.Keyring
	Report *diag.Reporter

	ctx     context.Context
	call    tool.Call
	options *Options
}

// Start loads the settings and gathers the vault passwords.
func (o *Options) Start(ctx context.Context, call tool.Call, report *diag.Reporter) (*Setup, error) {
	cfg, err := config.Load(report)
	if err != nil {
		return nil, err
	}
	for _, override := range o.overrides {
		override(cfg)
	}
	if o.verbosity > 0 {
		cfg.Verbosity = o.verbosity
	}
	if err := o.gatherPasswords(ctx, call, &cfg.Access); err != nil {
		return nil, err
	}
	keys, err := o.Keyring(ctx, cfg, vault.Asker{Stdin: call.Stdin, Stderr: call.Stderr}, report, false)
	if err != nil {
		return nil, err
	}
	return &Setup{Config: cfg, Vault: keys, Report: report, ctx: ctx, call: call, options: o}, nil
}

// YAML gives the options with which the user's files are loaded: vault passwords, and warnings of duplicate keys.
func (s *Setup) YAML() yaml.Options {
	options := yaml.Options{Decrypt: func(text string) (string, error) {
		plain, err := s.Vault.Decrypt([]byte(text))
		return string(plain), err
	}}
	options.RefuseDuplicates = s.Config.DuplicateYAMLKey == "error"
	if s.Config.DuplicateYAMLKey == "warn" {
		options.Warn = func(at event.Position, message string) { s.Report.Warn(diag.Errorf(at, "%s", message)) }
	}
	return options
}

// LoadInventory reads the sources that -i or the settings name, applies --limit and tells the grader.
// The event also accounts for the group_vars and host_vars in Config.PlaybookDir, so set that first.
func (s *Setup) LoadInventory() (*inventory.Inventory, error) {
	sources := s.options.Sources
	if len(sources) == 0 {
		sources = s.Config.Inventory
	}
	inv, err := inventory.Load(s.ctx, sources, inventory.Options{Config: s.Config, YAML: s.YAML(), Report: s.Report})
	if s.call.Lab != nil {
		s.call.Emit(event.Event{Inventory: inv.Event(cmp.Or(s.Config.PlaybookDir, "."))})
	}
	if err != nil {
		return nil, err
	}
	return inv, inv.SetLimit(s.options.Limit)
}

// Keyring gathers the vault passwords that the options and the settings name. If they name none and
// one is needed, it asks. A source that fails is only a warning while another one works.
func (o *Options) Keyring(ctx context.Context, cfg *config.Config, asker vault.Asker, report *diag.Reporter, needed bool) (*vault.Keyring, error) {
	if o.askVault && len(o.passwordFiles) > 0 {
		return nil, diag.Errorf(event.Position{}, "Give --ask-vault-pass or --vault-password-file, not both.").WithExit(diag.ExitFailed)
	}
	ids := slices.Concat(cfg.VaultIdentityList, o.vaultIDs)
	for _, file := range append(slices.Clone(o.passwordFiles), cfg.VaultPasswordFile) {
		if file != "" {
			ids = append(ids, "@"+file)
		}
	}
	if o.askVault || cfg.AskVaultPass || needed && len(ids) == 0 {
		ids = append(ids, "prompt")
	}
	asker.DefaultID = cfg.VaultIdentity
	keys := &vault.Keyring{MatchID: cfg.VaultIDMatch}
	var failures []error
	for _, id := range ids {
		if secret, err := asker.Secret(ctx, id); err != nil {
			failures = append(failures, err)
		} else {
			keys.Secrets = append(keys.Secrets, secret)
		}
	}
	if len(failures) > 0 && len(keys.Secrets) == 0 {
		return nil, failures[len(failures)-1]
	}
	for _, err := range failures {
		report.Warn(err)
	}
	return keys, nil
}

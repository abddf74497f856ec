package engine

import (
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"labctl/internal/engine/tofu/addrs"
	"labctl/internal/engine/tofu/config"
	"labctl/internal/engine/tofu/diag"
	"labctl/internal/engine/tofu/marks"
	"labctl/internal/engine/tofu/plans"
	"labctl/internal/engine/tofu/plugin"
	"labctl/internal/engine/tofu/providers"
	"labctl/internal/engine/tofu/states"
)

// addProviders adds a node for each provider block that a resource uses. The real tools do not look inside the others,
// but one may still be needed for an object that only the state has.
func (e *Engine) addProviders() (diags hcl.Diagnostics) {
	used := map[addrs.ProviderConfig]bool{}
	for _, n := range e.Nodes {
		used[n.Provider] = true
	}
	for _, m := range e.Root.All() {
		for _, block := range config.Sorted(m.Providers) {
			addr := addrs.ProviderConfig{Prefix: m.Addr.Prefix(), Name: m.ProviderName(block.Name), Alias: block.Alias}
			provider := providers.Find(addr.Name)
			if provider == nil {
				continue
			}
			content, more := config.Decode(block.Body, provider.Config())
			n := e.add(Provider, m, addr.In(e.Dialect), "", content.Expressions()...)
			n.Provider, n.Content, n.unused = addr, content, !used[addr]
			if used[addr] {
				diags, e.faulty[n.Address] = append(diags, more...), more.HasErrors()
			}
		}
	}
	return diags
}

// providerSettings evaluates a provider block. The provider is configured only when it is first used.
func (s scope) providerSettings(n *Node) bool {
	if n.unused && !s.forProvider {
		return true
	}
	value, ok := s.content(n.Content, owner{address: n.Address, at: n.Module.ProviderBlock(n.Provider).Range, ephemeral: true})
	if ok {
		s.settings[n.Provider] = marks.Strip(value)
	}
	return ok
}

// settingsFor returns the value of a provider's block. If this walk has not come to the block, as in a destroy,
// it is evaluated against the state.
func (w *walk) settingsFor(n *Node) (cty.Value, bool) {
	if value, ok := w.settings[n.Provider]; ok {
		return value, true
	}
	side := w.newWalk(w.ctx, reading, w.variables, w.state, time.Time{})
	side.visit, side.forProvider, side.clients = stored, true, w.clients
	needed := w.Graph.Reach(n.Address, nil)
	needed[n.Address] = true
	side.run(w.Graph, slices.DeleteFunc(slices.Clone(w.order), func(key string) bool { return !needed[key] }), side.node)
	value, ok := side.settings[n.Provider]
	if !ok {
		value = cty.ObjectVal(n.Content.Schema.Empty()) // its module has no instance left
	}
	return value, !side.diags.HasErrors() || w.add(side.diags)
}

// client returns the provider of an instance, configured. It is nil after an error.
func (w *walk) client(addr addrs.Instance, of addrs.ProviderConfig) plugin.Client {
	w.Busy.Store(nil) // a provider may take its time
	if w.Intercept != nil {
		if standIn := w.Intercept(addr, of); standIn != nil {
			return standIn
		}
	}
	client, tried := w.clients[of]
	if !tried {
		w.clients[of] = nil
		client = w.configure(addr, of)
		w.clients[of] = client
	}
	return client
}

func (w *walk) configure(addr addrs.Instance, of addrs.ProviderConfig) plugin.Client {
	provider, n := providers.Find(of.Name), w.Nodes[of.In(w.Dialect)]
	if provider == nil || n == nil && (of.Prefix != "" || of.Alias != "") || of.Name != providers.NameOf(addr.Resource) {
		w.add(diag.Error(nil, "Provider configuration not present", "%s was made with %s, and that block is gone. Put it back until the object is destroyed.", addr, of.In(w.Dialect)))
		return nil
	}
	settings, locate := cty.ObjectVal(provider.Config().Empty()), func(cty.Path) *hcl.Range { return nil }
	if n != nil {
		var ok bool
		if settings, ok = w.settingsFor(n); !ok {
			return nil
		}
		locate = func(path cty.Path) *hcl.Range { return n.Content.Locate(path, &n.Module.ProviderBlock(of).Range) }
	}
	w.Busy.Store(nil)
	client, problems := provider.Configure(w.ctx, w.Call, settings)
	if !w.add(diag.With(of.In(w.Dialect), problems.Diagnostics(locate))) {
		return nil
	}
	return client
}

// providerOf returns the provider block for an object of the state: that of its resource block, or without one the recorded one.
func (e *Engine) providerOf(object states.Object) addrs.ProviderConfig {
	if n := e.Nodes[object.Addr.Block()]; n != nil {
		return n.Provider
	}
	recorded := object.ProviderConfig()
	if recorded.Name == "null" && object.Addr.Resource.Type == "terraform_data" { // a moved block has changed its type
		return addrs.ProviderConfig{Name: "terraform"}
	}
	return recorded
}

// diagnose places a provider's problems in an instance's block, if it still has one.
func (e *Engine) diagnose(addr addrs.Instance, problems plugin.Problems) hcl.Diagnostics {
	if problems == nil {
		return nil
	}
	n := e.Nodes[addr.Block()]
	return diag.With(addr.String(), problems.Diagnostics(func(path cty.Path) *hcl.Range {
		if n == nil || n.Resource.Generated && len(n.Content.Arguments) == 0 {
			return nil
		}
		return n.Content.Locate(path, &n.Resource.Range)
	}))
}

// readObject asks the provider for an object as it is now. What was sensitive stays so.
func (w *walk) readObject(object states.Object, prior cty.Value) (cty.Value, bool) {
	client := w.client(object.Addr, w.providerOf(object))
	if client == nil {
		return prior, false
	}
	bare, sensitive := marks.Split(prior)
	now, problems := client.Read(w.ctx, object.Addr.Resource.Type, bare)
	switch {
	case !w.add(w.diagnose(object.Addr, problems)):
		return prior, false
	case now.IsNull():
		return plans.Null().Value, true
	case now.RawEquals(bare):
		return prior, true
	}
	return marked(providers.Schema(object.Addr.Resource), cty.UnknownAsNull(now), sensitive), true
}

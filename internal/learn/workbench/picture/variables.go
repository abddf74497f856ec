package picture

import (
	"reflect"
	"slices"

	"labctl/internal/lab/explain"
	"labctl/internal/protocol/event"
	"labctl/internal/protocol/place"
)

const (
	mostLadders     = 24
	mostInventories = 6
)

// Ladder is every setting of a variable that one host saw at one task.
type Ladder struct {
	Variable string `json:"variable"`
	Host     string `json:"host"`
	Task     string `json:"task"`  // the first at which it stood so; empty for the inventory alone
	Value    string `json:"value"` // the winner's, after templating
	Rungs    []Rung `json:"rungs"` // the winner first
	Places   int    `json:"places"`
}

// Rung is one setting.
type Rung struct {
	Rank  int            `json:"rank"` // of its place, from 1 for the weakest
	Place string         `json:"place"`
	Value string         `json:"value"`
	At    event.Position `json:"at"`
	Rule  string         `json:"rule,omitempty"` // why the winner beats it
}

func ladders(runs []event.Run, variables []string, lang string) []Ladder {
	var all []Ladder
	for _, run := range runs {
		inventory := explain.LastInventory(run)
		for _, e := range run.Events {
			if e.Variable == nil || len(e.Variable.Settings) == 0 || !slices.Contains(variables, e.Variable.Name) {
				continue
			}
			ladder := ladderOf(e.Variable, inventory, lang)
			if len(all) < mostLadders && !slices.ContainsFunc(all, ladder.sameAs) {
				all = append(all, ladder)
			}
		}
	}
	return all
}

func (l Ladder) sameAs(other Ladder) bool {
	return l.Variable == other.Variable && l.Host == other.Host && slices.Equal(l.Rungs, other.Rungs)
}

func ladderOf(variable *event.Variable, inventory *event.Inventory, lang string) Ladder {
	ladder := Ladder{Variable: variable.Name, Host: variable.Host, Task: variable.Task, Value: brief(string(variable.Value)), Places: len(place.Names())}
	winner := variable.Settings[len(variable.Settings)-1]
	for _, setting := range slices.Backward(variable.Settings) {
		rank, _ := place.Parse(setting.Place)
		rung := Rung{Rank: int(rank) + 1, Place: explain.Title(setting).In(lang), Value: brief(string(setting.Value)), At: placeOf(setting.At)}
		if len(ladder.Rungs) > 0 {
			rung.Rule = explain.Rule(winner, setting, inventory).In(lang)
		}
		ladder.Rungs = append(ladder.Rungs, rung)
	}
	return ladder
}

// Inventory is an inventory as one command loaded it.
type Inventory struct {
	Command string                `json:"command"`
	Files   []event.InventoryFile `json:"files"`
	Groups  []event.Group         `json:"groups"`
}

func inventories(runs []event.Run) []Inventory {
	var all []Inventory
	for _, run := range runs {
		loaded := explain.LastInventory(run)
		if loaded == nil {
			continue
		}
		inventory := Inventory{Command: commandOf(run), Files: slices.Clone(loaded.Files), Groups: loaded.Groups}
		for i, file := range inventory.Files {
			inventory.Files[i].Path, inventory.Files[i].Reason = relative(file.Path), brief(file.Reason)
		}
		if !slices.ContainsFunc(all, func(other Inventory) bool {
			return slices.Equal(other.Files, inventory.Files) && reflect.DeepEqual(other.Groups, inventory.Groups)
		}) {
			all = last(append(all, inventory), mostInventories)
		}
	}
	return all
}

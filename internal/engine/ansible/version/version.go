// Package version holds the behaviours that differ between versions of ansible-core.
package version

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Variable is the environment variable that selects a version.
const Variable = "LABCTL_ANSIBLE_VERSION"

// Version is a release of ansible-core 2. The zero value is the newest.
type Version struct{ behind int }

const (
	oldest = 14
	newest = 20
)

// Behaviour is something that only some versions do.
type Behaviour struct{ from, to int }

// The table: each behaviour with the first and last minor version that has it.
var (
	// SkipsINIInDirectory: a directory inventory passes over files named *.ini.
	SkipsINIInDirectory = Behaviour{oldest, 18}
	// DumpsEndingsAsTuple: ansible-config dump shows the default of INVENTORY_IGNORE_EXTS in round brackets.
	DumpsEndingsAsTuple = Behaviour{oldest, 18}
	// DumpsGalaxyServers: ansible-config dump ends with GALAXY_SERVERS.
	DumpsGalaxyServers = Behaviour{18, newest}
	// HasGatheringSettings: ansible.cfg can give gather_subset and fact_path to every play.
	HasGatheringSettings = Behaviour{oldest, 17}
	// HasTruthyConditionals: a conditional need not give a boolean, and may hold {{ }}.
	HasTruthyConditionals = Behaviour{oldest, 18}
	// KeepsBrokenNames: a task's name that cannot be templated is shown as it was written.
	KeepsBrokenNames = Behaviour{oldest, 18}
	// SaysNotDefined: debug shows an undefined var as "VARIABLE IS NOT DEFINED!".
	SaysNotDefined = Behaviour{oldest, 18}
	// ShowsLoopVariables: debug with var shows ansible_loop_var and its like.
	ShowsLoopVariables = Behaviour{oldest, 18}
	// EndsLoopAtBadArguments: an undefined variable in one item's arguments fails the whole loop at once.
	EndsLoopAtBadArguments = Behaviour{oldest, 18}
	// HidesItemsAsNone: under no_log an item is labelled None, and a line for the whole loop follows.
	HidesItemsAsNone = Behaviour{oldest, 18}
	// HasYAMLCallback: the community.general of its time has stdout_callback = yaml.
	HasYAMLCallback = Behaviour{oldest, 19}
	// NeedsNamesAsText: a task whose name is a template that gives no text is shown under the last task's name.
	NeedsNamesAsText = Behaviour{19, newest}
	// TracksTrust: only text that the user wrote may be evaluated as an expression.
	TracksTrust = Behaviour{19, newest}
	// RedactsVault: a result that holds a !vault value shows "<redacted>" for it.
	RedactsVault = Behaviour{19, newest}
	// RegistersNotices: templates give deprecations, and a task's result lists them and its warnings.
	RegistersNotices = Behaviour{19, newest}
	// RefusesOtherBytes: a task fails if its command prints what is not UTF-8.
	RefusesOtherBytes = Behaviour{18, newest}
	// RegistersEachItem: a loop's label and its next item see the registered result of an item that was skipped.
	RegistersEachItem = Behaviour{18, newest}
	// WrapsCachedFacts: a file of the fact cache is named s1_HOST, and holds its JSON as a string.
	WrapsCachedFacts = Behaviour{19, newest}
	// DeprecatesTopLevelFacts: ansible_NAME is deprecated in favour of ansible_facts.NAME.
	DeprecatesTopLevelFacts = Behaviour{20, newest}
	// NamesJSONProfile: ansible-inventory --list has _meta.profile.
	NamesJSONProfile = Behaviour{19, newest}
)

// Has reports whether this version behaves so.
func (v Version) Has(b Behaviour) bool { return b.from <= v.Minor() && v.Minor() <= b.to }

// Minor is 17 for 2.17.
func (v Version) Minor() int { return newest - v.behind }

// String gives the release that the engine is held to, such as "2.20.3".
func (v Version) String() string {
	patch := map[int]int{17: 6, 20: 3}[v.Minor()]
	return fmt.Sprintf("2.%d.%d", v.Minor(), patch)
}

// Parse reads "2.17" or "2.17.6". The empty text is the newest version.
func Parse(text string) (Version, error) {
	if text == "" {
		return Version{}, nil
	}
	if parts := strings.Split(text, "."); len(parts) >= 2 && len(parts) <= 3 && parts[0] == "2" {
		if minor, err := strconv.Atoi(parts[1]); err == nil && oldest <= minor && minor <= newest {
			return Version{newest - minor}, nil
		}
	}
	return Version{}, fmt.Errorf("%q is not a version of ansible-core from 2.%d to 2.%d", text, oldest, newest)
}

// FromEnv gives the version that the environment selects.
func FromEnv() (Version, error) {
	v, err := Parse(os.Getenv(Variable))
	if err != nil {
		return v, fmt.Errorf("%s: %w", Variable, err)
	}
	return v, nil
}

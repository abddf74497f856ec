package labs

import "labctl/internal/protocol/wire"

func (l *Lab) validateCloud() {
	if l.Cloud != "" && l.Engine == "real" {
		l.at.Key("cloud").Errorf(`only the built-in engine has the practice cloud: leave out engine = "real".`)
	}
	for _, name := range l.NodeNames() {
		switch at, node := l.at.Key("nodes").Key(name).Key("instance"), l.Nodes[name]; {
		case !node.Instance:
		case name == wire.Control:
			at.Errorf("control cannot be an instance: set another node aside.")
		case l.Cloud == "":
			at.Errorf(`an instance needs a cloud: write cloud = "aws" at the top of the file.`)
		case len(node.Aliases) > 0:
			at.Errorf("only its instance's addresses lead to this node: leave aliases out.")
		}
	}
}

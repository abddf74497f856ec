package labs

// ValuesFor is For(learner).Values(), without loading the lab again: a class has hundreds of learners.
func (l *Lab) ValuesFor(learner string) map[string]string {
	values := make(map[string]string, len(l.Parameters))
	for name, parameter := range l.Parameters {
		values[name] = parameter.draw(l.Seed, learner, name).text
	}
	return values
}

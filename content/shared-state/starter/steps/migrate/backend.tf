# Say here where the state is kept.

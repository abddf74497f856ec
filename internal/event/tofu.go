package event

// Tofu is one thing that the OpenTofu engine did.
type Tofu struct{}

package bridge

// WithoutShortcuts returns o with every shortcut turned off: a profile that is up
// to date is matched all the same, and unchanged functions are modelled too.
func (o Options) WithoutShortcuts() Options {
	o.noShortcuts = true
	return o
}

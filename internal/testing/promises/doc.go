// Package promises tests that what a release offered still exists, and that what users stored with it still opens.
//
// testdata/4ee6f07 was made by that release, with testdata/make. Never edit or remake it: for a later
// release, add a folder beside it.
package promises

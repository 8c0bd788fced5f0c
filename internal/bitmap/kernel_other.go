//go:build !amd64

package bitmap

// supportedKernels lists the sets that this processor runs, fastest first.
func supportedKernels() []kernelSet { return []kernelSet{plainKernels} }

package workload

var olderChangingCalls []uint32

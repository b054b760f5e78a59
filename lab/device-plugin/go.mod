module rdmabench.io/lab/device-plugin

go 1.25

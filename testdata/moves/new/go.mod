module example.com/maze

go 1.26

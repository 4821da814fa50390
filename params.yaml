data: data/wine.csv
target: cultivar
budget: 20

# Distances between cities, which are the same both ways.
n
d[n][n]
where
  1 <= n <= 1000
  0 <= d <= 10^9
  for i, j in 1..n: d[i][j] = d[j][i]
  for i in 1..n: d[i][i] = 0

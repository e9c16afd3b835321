# A cave with walls all round and one start. Every free cell can be reached.
h w
repeat h:
  g
where
  3 <= h, w <= 1000
  g in [.#S]{w}
  sum count(g, "S") = 1
  g[1], g[w] = "#"
  for c in 1..w: g[1][c], g[h][c] = "#"
  connected(g, ".S")

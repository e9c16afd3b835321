# Tests follow one another until a line that says 0.
repeat t until "0":
  n
  a[n]
where
  1 <= t <= 20
  1 <= n <= 1000
  1 <= a <= 10^6

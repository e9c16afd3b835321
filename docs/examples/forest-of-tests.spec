# A tree in each test, numbered from zero, with the lower end of each edge first.
t
repeat t:
  n
  tree n from 0: u v
where
  1 <= t <= 10^4
  1 <= n <= 10^5
  sum n <= 10^5
  u < v

# A prime modulus and a reduced fraction.
t
repeat t:
  p a b
where
  1 <= t <= 100
  2 <= p <= 10^9 + 7
  prime p
  1 <= a, b < p
  gcd(a, b) = 1

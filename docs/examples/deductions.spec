# Lists with no count. Each premise is the conclusion of an earlier line.
n
repeat n:
  premise[] "->" conclusion
where
  1 <= n <= 10^5
  count(premise) <= 5
  premise, conclusion in [A-Z]{1,5}
  premise in earlier(conclusion)

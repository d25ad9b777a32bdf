extension String {
  /// A report without the sizes of what pending work keeps. Those depend on which freed chunks the
  /// allocator had at hand, and so on the timing of the threads.
  var withoutChanceSizes: String { replacing(/\([^()]*\) (\[(?:lingering|stuck-task))/) { $0.1 } }
}

internal import CMortalAgent

/// Records where a program allocates, and lets `mortal` look at it with hardly a pause.
public enum MortalAgent {
  /// Starts sampling the program's allocations. Call it first thing in `main`, since earlier ones
  /// have no stack.
  ///
  /// From then on, any process of the same user may trace this one, even under Yama's usual rule.
  /// The agent keeps nothing alive, starts no thread, and takes at most 32 MB. Calling this again
  /// does nothing, and neither does calling it where Mortal cannot read heaps.
  public static func start() { mortal_agent_start() }
}

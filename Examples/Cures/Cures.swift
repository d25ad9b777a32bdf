/// Runs one example from the guide to preventing leaks, and says what became of its object.
@main enum Cures {
  private typealias Scene = @MainActor () -> AnyObject

  private static let scenes: [String: (leaking: Scene, cured: Scene)] = [
    "timer": (Timers.leaking, Timers.cured),
    "completion": (Completions.leaking, Completions.cured),
    "cancellation": (Cancellations.leaking, Cancellations.cured),
    "listeners": (Listeners.leaking, Listeners.cured),
    "observer": (Observers.leaking, Observers.cured),
    "task": (Tasks.leaking, Tasks.cured),
  ]

  static func main() async {
    let words = CommandLine.arguments
    guard words.count == 3, let scene = scenes[words[1]], ["leaking", "cured"].contains(words[2])
    else {
      return print("usage: Cures \(scenes.keys.sorted().joined(separator: "|")) leaking|cured")
    }
    var object: AnyObject? = words[2] == "leaking" ? scene.leaking() : scene.cured()
    weak let watched = object
    // Let the tasks that the scene started reach their first wait.
    for _ in 0..<10 { await Task.yield() }
    object = nil
    print(watched == nil ? "freed" : "still alive")
  }
}

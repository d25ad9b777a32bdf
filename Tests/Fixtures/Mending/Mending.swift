// Joins the shapes in one file with the edits that mortal suggests, and prints what is then freed.

/// A class with a property that some fix says to clear. The test writes the conformances.
private protocol Clearable: AnyObject {
  /// Returns whether it has the property.
  func clear(_ subject: String) -> Bool
}

enum Mending {
  private struct Watched {
    let name: String
    weak var object: AnyObject?
  }

  nonisolated(unsafe) private static var watched: [Watched] = []

  static func start() {
    Globals.afterWork = { name, object in
      // A task's result is stored only once it has run.
      waitUntilOtherThreadsSleep()
      watched.append(Watched(name: name, object: object))
      print(
        "WORK", name, widgets.count { $0.object != nil } - widgetsBefore.count { $0.object != nil })
      if let subject = subjects[name] {
        let holders = [object] + widgets.dropFirst(widgetsBefore.count).compactMap(\.object)
        _ = holders.contains { ($0 as? any Clearable)?.clear(subject) == true }
      }
      widgetsBefore = widgets
    }
  }

  static func finish() {
    for case let freed in watched where freed.object == nil { print("FREED", freed.name) }
  }

  // A widget is the helper that a case makes, and that a wrong `weak` would free at once.
  nonisolated(unsafe) private static var widgets: [Watched] = []
  nonisolated(unsafe) private static var widgetsBefore: [Watched] = []

  static func watch(_ widget: Widget) { widgets.append(Watched(name: "", object: widget)) }
}

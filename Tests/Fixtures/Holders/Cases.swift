import Foundation
import Synchronization

enum Cases {
  static let starting = Atomic(0)
  private static let lines = Mutex<[String]>([])

  static func add(_ name: String, _ object: AnyObject) {
    let address = String(UInt(bitPattern: ObjectIdentifier(object)), radix: 16)
    lines.withLock { $0.append("CASE \(name) \(address) \(name.prefix { $0 != "." })\n") }
  }

  static func print(after lastStep: () -> Void) {
    let text = "ready \(getpid())\n" + lines.withLock { $0.joined() }
    lastStep()
    _ = write(1, text, text.utf8.count)
  }
}

/// Makes a session whose name begins with the rule that must report it.
@inline(never) func session(_ name: String, _ body: (Session) -> Void) {
  let session = Session()
  Cases.add(name, session)
  Cases.starting.add(name.hasSuffix("Task") ? 1 : 0, ordering: .sequentiallyConsistent)
  body(session)
}

func started() { Cases.starting.subtract(1, ordering: .sequentiallyConsistent) }

import Foundation

final class Account: @unchecked Sendable {  // It has no state.
  func watch(pin: Int) {
    let name = Notification.Name("pin.\(pin)")
    _ = NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) { _ in
      use(self)
    }
  }
}

@inline(never) func notifications() {
  for pin in 4800..<4830 { Account().watch(pin: pin) }
}

final class Upload {}

final class Receipt {
  let upload: Upload

  init(for upload: Upload) { self.upload = upload }
}

final class Audit {
  nonisolated(unsafe) static let shared = Audit()

  var latest: Upload?
  var receipts: [Receipt] = []
  var callbacks: [() -> Void] = []
}

@inline(never) func holders() {
  let upload = Upload()
  Audit.shared.latest = upload
  Audit.shared.receipts.append(Receipt(for: upload))
  Audit.shared.callbacks.append { use(upload) }
  use(Audit.shared)
  Globals.remark = "address 0x" + String(UInt(bitPattern: ObjectIdentifier(upload)), radix: 16)
}

final class Wrapper<Content> {
  let content: Content

  init(_ content: Content) { self.content = content }
}

final class Link {
  var next: AnyObject?
}

final class Stamp {}

/// Fifteen different links, and then a list of a hundred equal ones.
@inline(never) func longPath() {
  var head: AnyObject = Stamp()
  for _ in 0..<100 {
    let link = Link()
    link.next = head
    head = link
  }
  func wrap<Content>(_ content: Content, times: Int) -> AnyObject {
    times == 1 ? Wrapper(content) : wrap(Wrapper(content), times: times - 1)
  }
  Globals.kept.append(wrap(head, times: 15))
}

final class Event: Sendable {}

enum Events {
  static let channel = AsyncStream<Event>.makeStream()
}

@inline(never) func backlog() {
  for _ in 0..<100 { Events.channel.continuation.yield(Event()) }
}

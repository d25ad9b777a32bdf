final class Button {
  var action: (() -> Void)?

  func tap() { action?() }
}

/// The form in which a post is written.
final class Composer {
  let sendButton = Button()
  private(set) var sentCount = 0

  init() {
    // Leaks: a method reference holds its object, just as a closure would.
    sendButton.action = send
  }

  private func send() { sentCount += 1 }
}

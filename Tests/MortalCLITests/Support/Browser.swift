import Foundation
import TestSupport
import Testing

/// A headless Chromium with one tab and no network, driven by the DevTools protocol over a pipe.
final class Browser {
  private struct Message: Decodable {
    let id: Int?
    let method: String?
  }

  private struct Reply<Result: Decodable>: Decodable { let result: Result }
  private struct Nothing: Codable {}

  static let isInstalled = Workspace.isCI || Child.canRun("chromium", "--version")

  /// What the page has logged or thrown, and each request for anything but the page itself.
  private(set) var complaints: [String] = []

  private let child: Child
  private var session: String?
  private var calls = 0
  private var bytesRead = 0
  private var address = ""

  init() throws {
    struct Target: Decodable { let targetId: String }
    struct Attachment: Encodable {
      let targetId: String
      let flatten = true
    }
    struct Session: Decodable { let sessionId: String }

    let home = Workspace.newFolder().path
    // Chromium reads commands from descriptor 3, and answers on 4.
    child = try Child(
      [
        "sh", "-c", #"exec "$@" 3<&0 4>&1 >&2"#, "sh", "chromium", "--headless", "--no-sandbox",
        "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
        "--disable-background-networking", "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
        "--user-data-dir=\(home)",
      ], environment: ["HOME": home])
    let target: Target = try call("Target.createTarget", ["url": "about:blank"])
    let attached: Session = try call("Target.attachToTarget", Attachment(targetId: target.targetId))
    session = attached.sessionId
    for domain in ["Page", "Runtime", "Log", "Network"] { try send("\(domain).enable", Nothing()) }
    try send("Emulation.setFocusEmulationEnabled", ["enabled": true])
  }

  deinit {
    // The end of its input makes Chromium tidy up and exit.
    child.finishInput()
    _ = try? child.wait()
  }

  func open(_ url: String) throws {
    address = url
    try send("Page.navigate", ["url": url])
    try eventually("the page loads") {
      (try? value("location.href + document.readyState")) == url + "complete"
    }
  }

  /// The value of some JavaScript, after waiting for it if it is a promise.
  func value<Value: Decodable>(_ expression: String) throws -> Value {
    let answer: Answer<Value> = try call("Runtime.evaluate", Evaluation(expression: expression))
    return answer.result.value
  }

  /// The text of each element that a selector finds.
  func texts(_ selector: String) throws -> [String] {
    try value("[...document.querySelectorAll('\(selector)')].map((node) => node.textContent)")
  }

  var focusedText: String { get throws { try value("document.activeElement.textContent") } }

  /// Presses keys as a person would. A key is a character, `Tab`, `Enter` or `Escape`.
  func press(_ keys: String...) throws {
    struct Key: Encodable {
      let type, key: String
      let text: String?
      let windowsVirtualKeyCode: Int?
    }
    for key in keys {
      let code = ["Tab": 9, "Enter": 13, "Escape": 27][key]
      let text = key == "Enter" ? "\r" : code == nil ? key : nil
      for type in ["keyDown", "keyUp"] {
        try send(
          "Input.dispatchKeyEvent",
          Key(type: type, key: key, text: text, windowsVirtualKeyCode: code))
      }
    }
  }

  func type(_ text: String) throws { try send("Input.insertText", ["text": text]) }

  func prefer(colorScheme: String) throws {
    let feature = ["name": "prefers-color-scheme", "value": colorScheme]
    try send("Emulation.setEmulatedMedia", ["features": [feature]])
  }

  func click(_ selector: String) throws {
    let _: Bool = try value("document.querySelector('\(selector)').click(), true")
  }

  func choose(_ option: String, in selector: String) throws {
    let _: Bool = try value(
      "Object.assign(document.querySelector('\(selector)'), { value: '\(option)' })"
        + ".dispatchEvent(new Event('change'))")
  }

  private struct Evaluation: Encodable {
    let expression: String
    let awaitPromise = true
    let returnByValue = true
  }

  private struct Answer<Value: Decodable>: Decodable {
    struct Remote: Decodable { let value: Value }
    let result: Remote
  }

  private struct Request<Parameters: Encodable>: Encodable {
    let id: Int
    let method: String
    let params: Parameters
    let sessionId: String?
  }

  private struct Refusal: Error { let reply: String }

  private func send(_ method: String, _ parameters: some Encodable) throws {
    let _: Nothing = try call(method, parameters)
  }

  private func call<Result: Decodable>(_ method: String, _ parameters: some Encodable) throws
    -> Result
  {
    calls += 1
    let request = Request(id: calls, method: method, params: parameters, sessionId: session)
    child.send(String(decoding: try JSONEncoder().encode(request), as: UTF8.self) + "\0")
    var reply: Data?
    try eventually("Chromium answers \(method)") {
      reply = readMessages()
      return reply != nil
    }
    let data = try #require(reply)
    guard let decoded = try? JSONDecoder().decode(Reply<Result>.self, from: data) else {
      throw Refusal(reply: String(decoding: data, as: UTF8.self))
    }
    return decoded.result
  }

  /// Reads what has arrived, up to the reply to the last call if that is among it.
  private func readMessages() -> Data? {
    var unread = Data(child.output.utf8).dropFirst(bytesRead)
    while let end = unread.firstIndex(of: 0) {
      let data = Data(unread[..<end])
      bytesRead = end + 1
      unread = unread[bytesRead...]
      let message = try? JSONDecoder().decode(Message.self, from: data)
      if message?.id == calls { return data }
      let text = String(decoding: data, as: UTF8.self)
      switch message?.method {
      case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
        complaints.append(text)
      case "Network.requestWillBeSent" where !text.contains(#""request":{"url":"\#(address)""#):
        complaints.append(text)
      default: break
      }
    }
    return nil
  }
}

/// Finds the messages that an Objective-C method sends and the properties that it sets.
///
/// Values are not followed, so these instructions make no reference. They show what is cleared,
/// stopped and released, and which nibs are loaded.
struct ObjectiveCBody {
  typealias Token = ObjectiveCLexer.Token

  /// A message whose closing bracket has not come yet. It holds indices of tokens.
  private struct OpenMessage {
    /// Where its receiver begins.
    let start: Int
    var keywords: [Int] = []
  }

  /// A longer string is not taken for the name of a nib.
  private static let nibNameLimit = 100

  private let tokens: ArraySlice<Token>
  private let builder: FactBuilder
  private let code: BodyBuilder
  /// The base of a member of `self`.
  private let ownBase: Instruction.Base

  static func instructions(of tokens: ArraySlice<Token>, builder: FactBuilder) -> [Instruction] {
    guard !tokens.isEmpty else { return [] }
    let body = ObjectiveCBody(tokens: tokens, builder: builder)
    body.read()
    return body.code.instructions
  }

  private init(tokens: ArraySlice<Token>, builder: FactBuilder) {
    self.tokens = tokens
    self.builder = builder
    code = BodyBuilder(start: Position(line: 1, column: 1))
    let receiver = code.emit(.receiver)
    ownBase = .implicit(receiver: code.declare(.receiver, as: receiver))
  }

  /// The text of a token. It is empty for a string, and outside the body.
  private func text(_ index: Int) -> String {
    guard tokens.indices.contains(index), tokens[index].kind != .string else { return "" }
    return tokens[index].text
  }

  private func isWord(_ index: Int) -> Bool {
    tokens.indices.contains(index) && tokens[index].kind == .word
  }

  private func position(_ index: Int) -> Position { builder.position(at: tokens[index].offset) }

  /// Branches are not known, so each instruction is a basic block of its own.
  @discardableResult
  private func emit(_ operation: Instruction.Operation, at position: Position? = nil) -> Slot {
    code.startBlock()
    return code.emit(operation, at: position)
  }

  private func read() {
    var messages: [OpenMessage] = []
    for index in tokens.indices {
      switch text(index) {
      case "[":
        messages.append(OpenMessage(start: index + 1))
      case "]":
        if let message = messages.popLast() { add(message, end: index) }
      case ":" where !messages.isEmpty && isKeyword(index - 1):
        messages[messages.count - 1].keywords.append(index - 1)
      case "=" where isWord(index - 1) && text(index + 1) != "=":
        let isOwn = text(index - 2) != "." || text(index - 3) == "self"
        addStore(to: text(index - 1), isOwn: isOwn, operatorAt: index)
      case "CFRelease", "CFBridgingRelease", "CFAutorelease", "__bridge_transfer":
        addCallOnUnknownReceiver("release")
      case "@selector" where isWord(index + 2):
        addCallOnUnknownReceiver(text(index + 2))
      default:
        break
      }
    }
  }

  /// Whether the word before a colon is a keyword. It is not in `a ? b : c` or `@selector(b:)`.
  private func isKeyword(_ index: Int) -> Bool {
    isWord(index) && text(index - 1) != "?" && text(index - 1) != "("
  }

  private func addCallOnUnknownReceiver(_ name: String) {
    emit(.call(builder.name(name), arguments: IndexRange(), of: .unknown))
  }

  /// - Parameter index: The `=`, or the colon of a setter. The value comes after it.
  private func addStore(to name: String, isOwn: Bool, operatorAt index: Int) {
    let position = position(index)
    let isNil = text(index + 1) == "nil" || text(index + 1) == "NULL"
    let value = isNil ? emit(.constant(.nothing), at: position) : nil
    let base = isOwn ? ownBase : .unknown
    emit(.store(builder.name(name), of: base, value: value), at: position)
    // The instance variable `_name` is also the storage of the property `name`.
    if name.hasPrefix("_") {
      emit(.store(builder.name(String(name.dropFirst())), of: base, value: value), at: position)
    }
  }

  /// - Parameter end: The message's closing bracket.
  private func add(_ message: OpenMessage, end: Int) {
    let nameIndex = message.keywords.first ?? end - 1
    guard nameIndex > message.start, isWord(nameIndex) else { return }
    let name = text(nameIndex)
    let receiver = tokens[message.start..<nameIndex]
    let isToSelf = receiver.count == 1 && receiver.first?.text == "self"

    if message.keywords.count == 1, let property = Self.property(setBy: name) {
      addStore(to: property, isOwn: isToSelf, operatorAt: nameIndex + 1)
    }
    if name == "release" || name == "autorelease" {
      builder.facts.header.countsReferencesByHand = true
    }

    let position = position(nameIndex)
    let base = isToSelf ? ownBase : lowerReceiver(receiver, at: position)
    let values = message.keywords.map { keyword in
      let label = keyword == nameIndex ? .none : builder.name(text(keyword))
      return Argument(label: label, value: lowerString(keyword + 2, at: position))
    }
    let arguments = builder.facts.arguments.appendIndexed(contentsOf: values)
    emit(.call(builder.name(name), arguments: arguments, of: base), at: position)
  }

  /// `setTimer` gives `timer`.
  private static func property(setBy method: String) -> String? {
    guard method.hasPrefix("set") else { return nil }
    let rest = method.dropFirst("set".count)
    return rest.first.map { $0.lowercased() + rest.dropFirst() }
  }

  /// Only a receiver of the form `name` or `self.name` is followed.
  private func lowerReceiver(_ receiver: ArraySlice<Token>, at position: Position)
    -> Instruction.Base
  {
    let isOwnProperty = receiver.count == 3 && receiver.map(\.text).starts(with: ["self", "."])
    guard receiver.count == 1 || isOwnProperty, let member = receiver.last else { return .unknown }
    return .value(emit(.member(builder.name(member.text), of: ownBase), at: position))
  }

  /// Lowers an argument if it is a string that may name a nib.
  private func lowerString(_ index: Int, at position: Position) -> Slot? {
    guard tokens.indices.contains(index), tokens[index].kind == .string else { return nil }
    let text = tokens[index].text
    guard text.utf8.count < Self.nibNameLimit else { return nil }
    return emit(.text(builder.name(text)), at: position)
  }
}

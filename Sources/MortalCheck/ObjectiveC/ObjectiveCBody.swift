/// Finds the messages that an Objective-C method sends and the properties that it sets.
///
/// Values are not followed, so these instructions make no reference. They show what is cleared,
/// stopped and released, and which nibs are loaded.
struct ObjectiveCBody {
  typealias Token = ObjectiveCLexer.Token

  /// A message whose closing bracket has not come yet.
  private struct Send {
    let start: Int
    var keywords: [Int] = []
  }

  private let tokens: ArraySlice<Token>
  private let builder: FactBuilder
  private var instructions: [Instruction] = []
  private var position = Position(line: 1, column: 1)

  static func instructions(of tokens: ArraySlice<Token>, builder: FactBuilder) -> [Instruction] {
    guard !tokens.isEmpty else { return [] }
    var body = ObjectiveCBody(tokens: tokens, builder: builder)
    body.read()
    return body.instructions
  }

  private func text(_ index: Int) -> String {
    tokens.indices.contains(index) && tokens[index].kind != .string ? tokens[index].text : ""
  }

  private func isWord(_ index: Int) -> Bool {
    tokens.indices.contains(index) && tokens[index].kind == .word
  }

  @discardableResult
  private mutating func emit(_ operation: Instruction.Operation) -> Slot {
    // Each has a stretch of its own, since the branches are not known.
    instructions.appendIndexed(
      Instruction(operation: operation, position: position, stretch: Int32(instructions.count)))
  }

  private mutating func read() {
    emit(.declare(.receiver, value: emit(.receiver), strength: .strong, isMutable: false))
    var open: [Send] = []
    for index in tokens.indices {
      switch text(index) {
      case "[": open.append(Send(start: index + 1))
      case "]": if let send = open.popLast() { add(send, end: index) }
      case ":" where isWord(index - 1) && !open.isEmpty && text(index - 2) != "?":
        if text(index - 2) != "(" { open[open.count - 1].keywords.append(index - 1) }
      case "=" where isWord(index - 1) && text(index + 1) != "=":
        let isOwn = text(index - 2) != "." || text(index - 3) == "self"
        store(text(index - 1), isOwn: isOwn, valueAt: index + 1)
      case "CFRelease", "CFBridgingRelease", "CFAutorelease", "__bridge_transfer":
        emit(.call(builder.name("release"), arguments: Run(), of: .unknown))
      case "@selector" where isWord(index + 2):
        emit(.call(builder.name(text(index + 2)), arguments: Run(), of: .unknown))
      default: break
      }
    }
  }

  private var ownBase: Instruction.Base { .implicit(receiver: 1) }

  private mutating func store(_ name: String, isOwn: Bool, valueAt index: Int) {
    position = builder.position(at: tokens[index - 1].offset)
    let value = ["nil", "NULL"].contains(text(index)) ? emit(.constant(.nothing)) : nil
    for spelling in name.hasPrefix("_") ? [name, String(name.dropFirst())] : [name] {
      emit(.store(builder.name(spelling), of: isOwn ? ownBase : .unknown, value: value))
    }
  }

  private mutating func add(_ send: Send, end: Int) {
    let first = send.keywords.first ?? end - 1
    guard first > send.start, isWord(first) else { return }
    let (name, receiver) = (text(first), tokens[send.start..<first].prefix(4).map(\.text))
    if name.hasPrefix("set"), name.count > 3, send.keywords.count == 1 {
      let property = name.dropFirst(3).prefix(1).lowercased() + name.dropFirst(4)
      store(property, isOwn: receiver == ["self"], valueAt: first + 2)
    }
    if name == "release" || name == "autorelease" {
      builder.facts.header.countsReferencesByHand = true
    }
    position = builder.position(at: tokens[first].offset)
    var base = Instruction.Base.unknown
    if receiver.count == 1 || receiver.count == 3 && receiver.starts(with: ["self", "."]) {
      let member = builder.name(receiver[receiver.count - 1])
      base = receiver == ["self"] ? ownBase : .value(emit(.member(member, of: ownBase)))
    }
    let arguments = send.keywords.map { keyword in
      Argument(
        label: keyword == first ? .none : builder.name(text(keyword)), value: value(at: keyword + 2)
      )
    }
    emit(
      .call(builder.name(name), arguments: builder.facts.arguments.appendRun(arguments), of: base))
  }

  /// A lone word in a string may name a nib.
  private mutating func value(at index: Int) -> Slot? {
    guard tokens.indices.contains(index), tokens[index].kind == .string,
      tokens[index].text.utf8.count < 100, !tokens[index].text.utf8.contains(0)
    else { return nil }
    return emit(.text(builder.name(tokens[index].text)))
  }
}

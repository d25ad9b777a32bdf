/// Lowers an Objective-C message to the call, the store or the literal that Swift would write.
struct ObjectiveCMessages {
  typealias Operand = ObjectiveCBody.Operand

  private struct Message {
    let position: Position
    var keywords: [String] = []
    /// One for each keyword, or none if the selector has no colon.
    var arguments: [Slot?] = []
    /// The further arguments of a variadic method.
    var extras: [Slot?] = []
  }

  let body: ObjectiveCBody

  private var cursor: TokenCursor { body.cursor }
  private var code: BodyBuilder { body.code }
  private var expressions: ObjectiveCExpressions { ObjectiveCExpressions(body: body) }

  /// Reads what is between a message's brackets.
  func read() -> Operand {
    let receiver = expressions.readOperand()
    guard cursor.isAtWord else {
      // This is no message, but something like the captures of a C++ lambda.
      body.load(receiver)
      expressions.lowerToEnd()
      return .value(nil)
    }
    switch cursor.text {
    case "alloc", "allocWithZone": return receiver
    case "class": return type(of: receiver)
    case "makeObjectsPerformSelector": return lowerCallOnElements(of: receiver)
    default: break
    }

    var className: String?
    if case .type(let name, _) = receiver { className = name }
    let base = body.base(receiver)
    let message = readSelector(sentTo: base)
    if let className, let made = lowerFactory(message, of: className, base: base) {
      return .value(made)
    }
    return .value(lower(message, to: base))
  }

  /// The class of an object, as `[object class]` gives it. Only that of `self` is known.
  func type(of object: Operand) -> Operand {
    switch object {
    case .type: return object
    case .variable(let variable, let position) where variable == code.variable(.receiver):
      body.load(object)
      return .type("Self", position)
    default:
      body.load(object)
      return .value(nil)
    }
  }

  private func readSelector(sentTo base: Instruction.Base) -> Message {
    var message = Message(position: cursor.position)
    guard cursor.text(ahead: 1) == ":" else {
      message.keywords = [cursor.text]
      return message
    }
    cursor.forEachItem {
      guard cursor.text == ":" || cursor.isAtWord && cursor.text(ahead: 1) == ":" else {
        cursor.accept(",")
        return message.extras.append(expressions.lower())
      }
      let keyword = cursor.isAtWord ? cursor.text : ""
      if cursor.isAtWord { cursor.advance() }
      cursor.advance()
      message.keywords.append(keyword)
      message.arguments.append(lowerArgument(of: keyword, sentTo: base))
    }
    return message
  }

  private func lowerArgument(of keyword: String, sentTo base: Instruction.Base) -> Slot? {
    guard keyword == "enumerateObjectsUsingBlock", cursor.text == "^",
      case .value(let collection) = base
    else { return expressions.lower() }
    return expressions.lowerBlock(isInline: true, iterating: collection)
  }

  /// Lowers `[timers makeObjectsPerformSelector:@selector(invalidate)]`.
  private func lowerCallOnElements(of collection: Operand) -> Operand {
    let position = cursor.position
    let element = body.load(collection).map { code.emit(.element(of: $0)) }
    cursor.skip(until: ["@selector"])
    cursor.advance()
    if let name = expressions.readSelectorName() {
      body.call(name, on: body.base(.value(element)), at: position)
    }
    expressions.lowerToEnd()
    return .value(nil)
  }

  /// Lowers a message that makes an instance of a framework's class, if it is one.
  private func lowerFactory(_ message: Message, of className: String, base: Instruction.Base)
    -> Slot?
  {
    if ObjectiveCNames.collectionClasses.contains(className) {
      // A dictionary's key comes after its value, and is copied.
      let values = message.arguments.prefix(1) + message.extras
      return body.collection(of: values.compactMap(\.self).filter(mayBeObject))
    }
    guard !message.arguments.isEmpty,
      let signature = ObjectiveCNames.initializer(forFactory: message.keywords, of: className)
    else { return nil }
    return body.call(signature, with: message.arguments, on: base, at: message.position)
  }

  private func mayBeObject(_ value: Slot) -> Bool {
    if case .constant = code[value] { false } else { true }
  }

  private func lower(_ message: Message, to base: Instruction.Base) -> Slot? {
    let position = message.position
    let keyword = message.keywords[0]
    if message.arguments.count == 1, let property = ObjectiveCNames.property(setBy: keyword) {
      let name = body.builder.name(property)
      code.emit(.store(name, of: base, value: message.arguments[0]), at: position)
      return nil
    }
    if message.arguments.isEmpty {
      switch keyword {
      case "new": return body.call("init", on: base, at: position)
      case "retain", "release", "autorelease":
        return lowerManualCount(keyword, of: base, at: position)
      case "dealloc":
        // ARC forbids `[super dealloc]`.
        body.builder.facts.header.countsReferencesByHand = true
      default: break
      }
    }
    let signature = ObjectiveCNames.signature(
      of: message.keywords, hasArguments: !message.arguments.isEmpty)
    return body.call(signature, with: message.arguments, on: base, at: position)
  }

  /// Each of these messages returns its receiver.
  private func lowerManualCount(_ keyword: String, of base: Instruction.Base, at position: Position)
    -> Slot?
  {
    if keyword != "retain" {
      body.builder.facts.header.countsReferencesByHand = true
      body.call(keyword, on: base, at: position)
    }
    guard case .value(let receiver) = base else { return nil }
    return receiver
  }
}

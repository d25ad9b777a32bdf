/// Reads the classes, properties, instance variables and methods of an Objective-C file.
///
/// There is no preprocessor, so both sides of an `#if` are read and no macro is expanded.
struct ObjectiveCExtractor {
  typealias Token = ObjectiveCLexer.Token

  private let builder: FactBuilder
  private let tokens: [Token]
  private var cursor = 0

  static func facts(of source: [UInt8]) -> FileFacts {
    var extractor = ObjectiveCExtractor(
      builder: FactBuilder(source: source), tokens: ObjectiveCLexer.tokens(of: source))
    extractor.builder.facts.header.isObjectiveC = true
    extractor.readFile()
    return extractor.builder.facts
  }

  private func text(_ ahead: Int = 0) -> String {
    cursor + ahead < tokens.count && tokens[cursor + ahead].kind != .string
      ? tokens[cursor + ahead].text : ""
  }

  private func position(_ token: Token) -> Position { builder.position(at: token.offset) }

  private mutating func readFile() {
    var owner: Int32?
    while cursor < tokens.count {
      let keyword = text()
      cursor += 1
      switch keyword {
      case "@interface", "@implementation": owner = readType(keyword)
      case "@protocol" where !["(", ";", ","].contains(text(1)) && text() != "(":
        owner = readType(keyword)
      case "@end": owner = nil
      case "@property": readProperty(of: owner)
      case "-" where owner != nil, "+" where owner != nil:
        readMethod(of: owner, isStatic: keyword == "+")
      default: break
      }
    }
    if let owner {
      builder.facts.header.damage = .syntax(line: builder.facts.types[Int(owner)].position.line)
    }
  }

  /// Passes over a bracketed group if one begins here, and returns what is inside.
  @discardableResult
  private mutating func group(_ open: String, _ close: String) -> ArraySlice<Token> {
    guard text() == open else { return [] }
    var (start, depth) = (cursor + 1, 0)
    // The sides of an `#if` can each open a brace. The next method or `@end` closes them all.
    repeat {
      if text() == open { depth += 1 } else if text() == close { depth -= 1 }
      cursor += 1
    } while depth > 0 && cursor < tokens.count && text() != "@end" && !startsMethod
    start = min(start, cursor)
    return tokens[start..<max(start, depth == 0 ? cursor - 1 : cursor)]
  }

  private var startsMethod: Bool {
    (text() == "-" || text() == "+") && text(1) == "(" && position(tokens[cursor]).column == 1
  }

  private mutating func readType(_ keyword: String) -> Int32? {
    guard cursor < tokens.count, tokens[cursor].kind == .word else { return nil }
    var fact = TypeFact(
      name: builder.name(text()), kind: keyword == "@protocol" ? .protocol : .extension,
      traits: .exposed, position: position(tokens[cursor]))
    cursor += 1
    var inherited = group("<", ">").filter { $0.kind == .word }.map(\.text)
    if text() == ":" {
      if keyword == "@interface" { fact.kind = .class }
      inherited = [text(1)]
      cursor += 2
    }
    group("(", ")")
    inherited += group("<", ">").filter { $0.kind == .word }.map(\.text)
    fact.inherited = builder.facts.typeReferences.appendRun(
      inherited.map { TypeReference(name: builder.name($0)) })
    let owner = builder.facts.types.appendIndexed(fact)
    for variable in group("{", "}").split(whereSeparator: { $0.text == ";" }) {
      addProperties(variable, attributes: [], owner: owner)
    }
    return owner
  }

  private mutating func readProperty(of owner: Int32?) {
    let attributes = group("(", ")").map(\.text)
    let start = min(cursor, tokens.count)
    while cursor < tokens.count, text() != ";", text() != "@end" { cursor += 1 }
    if let owner { addProperties(tokens[start..<cursor], attributes: attributes, owner: owner) }
  }

  /// Adds each name that a declaration such as `IBOutlet NSView *left, *right` declares.
  private func addProperties(_ declaration: ArraySlice<Token>, attributes: [String], owner: Int32) {
    let marks = Set(attributes + declaration.map(\.text))
    var (words, depth) = ([[Token]](repeating: [], count: 1), 0)
    for (index, token) in zip(declaration.indices, declaration) {
      if token.text == "(" || token.text == "<" { depth += 1 }
      if token.text == ")" || token.text == ">" { depth -= 1 }
      if token.text == ",", depth == 0 { words.append([]) }
      let isBlockName = depth == 1 && declaration[..<index].suffix(2).contains { $0.text == "^" }
      if token.kind == .word, depth == 0 || isBlockName, !Self.isQualifier(token.text) {
        words[words.count - 1].append(token)
      }
    }
    guard words[0].count > 1 else { return }
    var fact = PropertyFact(
      name: .none, owner: owner, traits: .exposed, position: position(words[0][0]))
    fact.type =
      marks.contains("^")
      ? TypeReference(isFunction: true) : TypeReference(name: builder.name(words[0][0].text))
    if marks.contains("IBOutlet") || marks.contains("IBOutletCollection") {
      fact.traits.insert(.outlet)
    }
    if marks.contains("class") { fact.traits.insert(.static) }
    if marks.contains("weak") || marks.contains("__weak") {
      fact.strength = .weak
    } else if !marks.isDisjoint(with: ["assign", "unsafe_unretained", "__unsafe_unretained"]) {
      fact.strength = .unowned
    } else if marks.isDisjoint(with: ["strong", "retain", "copy", "__strong"]) {
      fact.traits.insert(.strongByDefault)
    }
    for token in words.compactMap(\.last) {
      (fact.name, fact.position) = (builder.name(token.text), position(token))
      builder.facts.properties.append(fact)
    }
  }

  private static func isQualifier(_ word: String) -> Bool {
    word.hasPrefix("__") || word.hasPrefix("@") || word.hasPrefix("IB") || word.hasPrefix("_N")
      || word.contains("_") && !word.contains(where: \.isLowercase) || word == "const"
      || word.first?.isNumber == true
  }

  private mutating func readMethod(of owner: Int32?, isStatic: Bool) {
    group("(", ")")
    guard cursor < tokens.count, tokens[cursor].kind == .word else { return }
    let first = tokens[cursor]
    var selector = ""
    while text(1) == ":" || text() == ":" {
      selector += text() == ":" ? ":" : text() + ":"
      cursor += text() == ":" ? 1 : 2
      group("(", ")")
      cursor += 1
    }
    while cursor < tokens.count, !["{", ";", "@end", "-", "+"].contains(text()) { cursor += 1 }
    if text() == ";", text(1) == "{" { cursor += 1 }
    var fact = FunctionFact(
      name: builder.name(first.text), kind: first.text == "dealloc" ? .deinitializer : .method,
      owner: owner, traits: isStatic ? [.exposed, .static] : .exposed,
      selector: builder.name(selector.isEmpty ? first.text : selector), position: position(first))
    if first.text.hasPrefix("init") { fact.kind = .initializer }
    let body = ObjectiveCBody.instructions(of: group("{", "}"), builder: builder)
    fact.body = builder.facts.instructions.appendRun(body)
    builder.facts.functions.append(fact)
  }
}

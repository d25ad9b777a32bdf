/// Reads the classes, properties, instance variables and methods of an Objective-C file.
///
/// There is no preprocessor, so both sides of an `#if` are read and no macro is expanded.
struct ObjectiveCExtractor {
  typealias Token = ObjectiveCLexer.Token

  private let builder: FactBuilder
  private let tokens: [Token]
  private var cursor = 0

  static func facts(of source: [UInt8]) -> FileFacts {
    let builder = FactBuilder(source: source)
    builder.facts.header.isObjectiveC = true
    var extractor = ObjectiveCExtractor(
      builder: builder, tokens: ObjectiveCLexer.tokens(of: source))
    extractor.readFile()
    return builder.facts
  }

  // MARK: Tokens

  private var isAtEnd: Bool { cursor >= tokens.count }
  private var isAtWord: Bool { !isAtEnd && tokens[cursor].kind == .word }

  /// Whether the cursor is at `- (` or `+ (` in the first column.
  private var isAtMethod: Bool {
    (text() == "-" || text() == "+") && text(ahead: 1) == "("
      && position(of: tokens[cursor]).column == 1
  }

  /// The text of a token. It is empty for a string, and past the end.
  private func text(ahead: Int = 0) -> String {
    let index = cursor + ahead
    guard index < tokens.count, tokens[index].kind != .string else { return "" }
    return tokens[index].text
  }

  private func position(of token: Token) -> Position { builder.position(at: token.offset) }

  private mutating func skip(until stops: [String]) {
    while !isAtEnd, !stops.contains(text()) { cursor += 1 }
  }

  /// Consumes a bracketed group if one begins here, and returns the tokens inside it.
  ///
  /// The two sides of an `#if` can each open a brace, so the next method or `@end` also ends it.
  @discardableResult
  private mutating func readGroup(_ open: String, _ close: String) -> ArraySlice<Token> {
    guard text() == open else { return [] }
    cursor += 1
    let start = cursor
    var depth = 1
    while !isAtEnd, text() != "@end", !isAtMethod {
      if text() == open { depth += 1 }
      if text() == close { depth -= 1 }
      cursor += 1
      if depth == 0 { return tokens[start..<cursor - 1] }
    }
    return tokens[start..<cursor]
  }

  // MARK: Types

  private mutating func readFile() {
    // The type whose `@end` has not come yet.
    var owner: Int32?
    while !isAtEnd {
      let keyword = text()
      cursor += 1
      switch keyword {
      case "@interface", "@implementation": owner = readType(after: keyword)
      case "@protocol" where isAtProtocolDefinition: owner = readType(after: keyword)
      case "@end": owner = nil
      case "@property": readProperty(of: owner)
      case "-" where owner != nil: readMethod(of: owner, isStatic: false)
      case "+" where owner != nil: readMethod(of: owner, isStatic: true)
      default: break
      }
    }
    if let owner {
      let line = builder.facts.types[Int(owner)].position.line
      builder.facts.header.damage = .syntax(line: line)
    }
  }

  /// `@protocol A;` and `@protocol(A)` only mention a protocol.
  private var isAtProtocolDefinition: Bool {
    text() != "(" && !["(", ";", ","].contains(text(ahead: 1))
  }

  /// Only an `@interface` with a superclass declares a class. A category or an `@implementation`
  /// extends the class.
  private mutating func readType(after keyword: String) -> Int32? {
    guard isAtWord else { return nil }
    var fact = TypeFact(
      name: builder.name(text()), kind: keyword == "@protocol" ? .protocol : .extension,
      traits: .exposed, position: position(of: tokens[cursor]))
    cursor += 1

    var inherited = readNamesInAngles()
    if text() == ":" {
      if keyword == "@interface" { fact.kind = .class }
      // The names before the colon were generic parameters.
      inherited = [text(ahead: 1)]
      cursor += 2
    }
    readGroup("(", ")")
    inherited += readNamesInAngles()
    let references = inherited.map { TypeReference(name: builder.name($0)) }
    fact.inherited = builder.facts.typeReferences.appendIndexed(contentsOf: references)
    let owner = builder.facts.types.appendIndexed(fact)

    let variables = readGroup("{", "}").split { $0.text == ";" }
    for declaration in variables { addProperties(declaration, attributes: [], owner: owner) }
    return owner
  }

  private mutating func readNamesInAngles() -> [String] {
    readGroup("<", ">").filter { $0.kind == .word }.map(\.text)
  }

  // MARK: Properties

  private mutating func readProperty(of owner: Int32?) {
    let attributes = readGroup("(", ")").map(\.text)
    let start = cursor
    skip(until: [";", "@end"])
    if let owner { addProperties(tokens[start..<cursor], attributes: attributes, owner: owner) }
  }

  /// Adds a property for each name in a declaration such as `IBOutlet NSView *left, *right`.
  private func addProperties(_ declaration: ArraySlice<Token>, attributes: [String], owner: Int32) {
    let declarators = Self.declarators(in: declaration)
    // The first declarator needs both a type and a name.
    guard declarators[0].count > 1 else { return }
    let marks = Set(attributes + declaration.map(\.text))
    let isBlock = marks.contains("^")
    let typeName = isBlock ? .none : builder.name(declarators[0][0].text)

    var traits = Traits.exposed
    if !marks.isDisjoint(with: ["IBOutlet", "IBOutletCollection"]) { traits.insert(.outlet) }
    if marks.contains("class") { traits.insert(.static) }
    let strength = Self.strength(in: marks)
    if strength == nil { traits.insert(.strongByDefault) }

    for token in declarators.compactMap(\.last) {
      let fact = PropertyFact(
        name: builder.name(token.text), owner: owner,
        type: TypeReference(name: typeName, isFunction: isBlock), strength: strength ?? .strong,
        traits: traits, position: position(of: token))
      builder.facts.properties.append(fact)
    }
  }

  /// Splits a declaration at its commas, and keeps the words that may be a type or a name.
  ///
  /// `IBOutlet NSView *left, *right` gives `[[NSView, left], [right]]`, and
  /// `void (^done)(BOOL ok)` gives `[[void, done]]`.
  private static func declarators(in declaration: ArraySlice<Token>) -> [[Token]] {
    var declarators: [[Token]] = [[]]
    var depth = 0
    for (index, token) in zip(declaration.indices, declaration) {
      if token.text == "(" || token.text == "<" { depth += 1 }
      if token.text == ")" || token.text == ">" { depth -= 1 }
      if token.text == ",", depth == 0 { declarators.append([]) }
      // A qualifier such as `_Nullable` may stand between the caret and a block's name.
      let isBlockName = depth == 1 && declaration[..<index].suffix(2).contains { $0.text == "^" }
      if token.kind == .word, depth == 0 || isBlockName, !isQualifier(token.text) {
        declarators[declarators.count - 1].append(token)
      }
    }
    return declarators
  }

  /// Whether a word is like `__weak`, `@private`, `IBOutlet`, `_Nullable`, `API_AVAILABLE` or `4`.
  private static func isQualifier(_ word: String) -> Bool {
    if ["__", "@", "IB", "_N"].contains(where: word.hasPrefix) { return true }
    let isMacro = word.contains("_") && !word.contains(where: \.isLowercase)
    return isMacro || word == "const" || word.first?.isNumber == true
  }

  /// The strength that a declaration spells out, if it does.
  private static func strength(in marks: Set<String>) -> Strength? {
    func has(_ words: String...) -> Bool { !marks.isDisjoint(with: words) }
    if has("weak", "__weak") { return .weak }
    if has("assign", "unsafe_unretained", "__unsafe_unretained") { return .unowned }
    if has("strong", "retain", "copy", "__strong") { return .strong }
    return nil
  }

  // MARK: Methods

  private mutating func readMethod(of owner: Int32?, isStatic: Bool) {
    readGroup("(", ")")
    guard isAtWord else { return }
    let firstWord = tokens[cursor]
    let selector = readKeywords() ?? firstWord.text
    skip(until: ["{", ";", "@end", "-", "+"])
    // A definition may have a semicolon before its body.
    if text() == ";", text(ahead: 1) == "{" { cursor += 1 }

    var fact = FunctionFact(
      name: builder.name(firstWord.text), kind: Self.kind(ofMethod: firstWord.text), owner: owner,
      traits: isStatic ? [.exposed, .static] : .exposed, selector: builder.name(selector),
      position: position(of: firstWord))
    let body = ObjectiveCBody.instructions(of: readGroup("{", "}"), builder: builder)
    fact.body = builder.facts.instructions.appendIndexed(contentsOf: body)
    builder.facts.functions.append(fact)
  }

  /// Consumes each `keyword:(Type)name`, and returns the selector. It is `nil` if there is none.
  private mutating func readKeywords() -> String? {
    var selector = ""
    while text() == ":" || text(ahead: 1) == ":" {
      if text() != ":" {
        selector += text()
        cursor += 1
      }
      selector += ":"
      cursor += 1
      readGroup("(", ")")
      // This skips the parameter's name.
      cursor += 1
    }
    return selector.isEmpty ? nil : selector
  }

  private static func kind(ofMethod name: String) -> FunctionFact.Kind {
    if name == "dealloc" { return .deinitializer }
    return name.hasPrefix("init") ? .initializer : .method
  }
}

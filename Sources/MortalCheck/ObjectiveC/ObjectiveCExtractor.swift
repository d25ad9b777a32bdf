/// Reduces an Objective-C file to its facts.
///
/// It reads the declarations, and ``ObjectiveCStatements`` their bodies.
final class ObjectiveCExtractor {
  private typealias Declarator = DeclaratorReader.Declarator

  /// The attributes of a property that say nothing about its strength.
  private static let neutralAttributes = Set(
    """
    atomic nonatomic readonly readwrite class direct nullable nonnull null_resettable
    null_unspecified NS_NONATOMIC_IOSONLY
    """.words)
  private static let strengths: [String: Strength] = [
    "strong": .strong, "retain": .strong, "copy": .strong, "weak": .weak, "assign": .unowned,
    "unsafe_unretained": .unowned,
  ]

  private let builder: FactBuilder
  private let cursor: TokenCursor
  private let declarators: DeclaratorReader
  /// The type whose `@end` has not come yet, as an index in ``FileFacts/types``.
  private var owner: Int32?
  /// Whether that is a named category, which cannot have storage.
  private var isInCategory = false

  private init(source: [UInt8]) {
    builder = FactBuilder(source: source)
    cursor = TokenCursor(ObjectiveCLexer.tokens(of: source), builder: builder)
    declarators = DeclaratorReader(cursor: cursor, builder: builder)
  }

  static func facts(of source: [UInt8]) -> FileFacts {
    let extractor = ObjectiveCExtractor(source: source)
    extractor.readFile()
    return extractor.builder.facts
  }

  private func readFile() {
    builder.facts.header.isObjectiveC = true
    cursor.forEachItem(readDeclaration)
    if let owner {
      let line = builder.facts.types[Int(owner)].position.line
      builder.facts.header.damage = .syntax(line: line)
    }
  }

  private func readDeclaration() {
    if let token = cursor.token, token.kind == .string { return builder.noteText(token.text) }
    switch cursor.text {
    case "@interface", "@implementation": readType()
    case "@protocol" where isAtProtocolDefinition: readType()
    case "@end": owner = nil
    case "@property": readProperty()
    case "@synthesize": readSyntheses(as: [.synthesized, .instanceVariable])
    case "@dynamic": readSyntheses(as: .dynamic)
    case "-" where owner != nil, "+" where owner != nil: readMethod()
    case "typedef": readTypedef()
    default: readFunctionOrVariable()
    }
  }

  // MARK: Types

  /// `@protocol A;` and `@protocol(A)` only mention a protocol.
  private var isAtProtocolDefinition: Bool {
    cursor.isWord(ahead: 1) && !["(", ";", ","].contains(cursor.text(ahead: 2))
  }

  /// Only an `@interface` with a superclass declares a class. A category or an `@implementation`
  /// extends the class.
  private func readType() {
    let keyword = cursor.text
    cursor.advance()
    owner = nil
    guard cursor.isAtWord else { return }
    var fact = TypeFact(
      name: builder.name(ObjectiveCNames.type(cursor.text)),
      kind: keyword == "@protocol" ? .protocol : .extension, traits: .exposed,
      position: cursor.position)
    cursor.advance()

    var inherited = declarators.readTypeArguments()
    if cursor.accept(":") {
      if keyword == "@interface" { fact.kind = .class }
      // The names before the colon were generic parameters.
      inherited = [cursor.text]
      cursor.advance()
    }
    isInCategory = cursor.inGroup("(") { !cursor.isAtEnd } ?? false
    while case let names = declarators.readTypeArguments(), !names.isEmpty { inherited += names }
    let references = inherited.map(declarators.reference)
    fact.inherited = builder.facts.typeReferences.appendIndexed(contentsOf: references)
    owner = builder.facts.types.appendIndexed(fact)

    cursor.inGroup("{") {
      cursor.forEachItem { readProperties(traits: .instanceVariable, strength: nil) }
    }
  }

  /// Only a block's type gets an alias. No other `typedef` can hold an object of the project.
  private func readTypedef() {
    cursor.advance()
    guard let declarator = declarators.readSingle(), declarator.type.isFunction,
      let name = declarator.name
    else { return }
    let inherited = builder.facts.typeReferences.appendIndexed(contentsOf: [declarator.type])
    builder.facts.types.append(
      TypeFact(
        name: builder.name(name), kind: .alias, inherited: inherited, position: declarator.position)
    )
  }

  // MARK: Properties

  private func readProperty() {
    cursor.advance()
    var traits: Traits = []
    var strength: Strength?
    cursor.inGroup("(") {
      cursor.forEachItem {
        let attribute = cursor.text
        if attribute == "class" { traits.insert(.static) }
        if attribute == "readonly" { traits.insert(.readOnly) }
        strength = Self.strengths[attribute] ?? strength
        // An attribute that is a macro may stand for `weak`.
        let isKnown = Self.strengths[attribute] != nil || Self.neutralAttributes.contains(attribute)
        if !isKnown, cursor.text(ahead: 1) != "=" { traits.insert(.opaque) }
        cursor.skip(until: [","])
        cursor.advance()
      }
    }
    if strength != nil { traits.remove(.opaque) }
    if isInCategory { traits.insert(.computed) }
    if owner != nil { readProperties(traits: traits, strength: strength) }
  }

  /// Adds a property for each name in a declaration such as `IBOutlet NSView *left, *right`.
  private func readProperties(traits: Traits, strength: Strength?) {
    guard let specifiers = declarators.readSpecifiers() else { return }
    repeat {
      let declarator = declarators.readDeclarator(after: specifiers)
      addProperty(declarator, traits: traits.union(.exposed), strength: strength)
      cursor.skip(until: [",", ";", "@end", "@property"])
    } while cursor.accept(",")
  }

  private func addProperty(_ declarator: Declarator, traits: Traits, strength: Strength?) {
    guard let name = declarator.name else { return }
    let strength = strength ?? declarator.strength
    var traits = traits
    if strength == nil { traits.insert(.strongByDefault) }
    if !declarator.qualifiers.isDisjoint(with: ["IBOutlet", "IBOutletCollection"]) {
      traits.insert(.outlet)
    }
    builder.facts.properties.append(
      PropertyFact(
        name: builder.name(name), owner: traits.contains(.private) ? nil : owner,
        type: declarator.type, strength: strength ?? .strong, traits: traits,
        position: declarator.position))
  }

  /// Reads the list after `@synthesize` or `@dynamic`, as in `title = _title, delegate`.
  private func readSyntheses(as traits: Traits) {
    repeat {
      cursor.advance()
      guard cursor.isAtWord, owner != nil else { return }
      let property = builder.name(cursor.text)
      var fact = PropertyFact(
        name: property, owner: owner, traits: traits.union(.opaque), runtimeName: property,
        position: cursor.position)
      cursor.advance()
      if cursor.accept("="), cursor.isAtWord {
        fact.name = builder.name(cursor.text)
        cursor.advance()
      }
      builder.facts.properties.append(fact)
    } while cursor.text == ","
  }

  // MARK: Functions

  private func readMethod() {
    let isStatic = cursor.text == "+"
    cursor.advance()
    let isAction = cursor.text(ahead: 1) == "IBAction"
    let result = readTypeInParentheses()
    guard cursor.isAtWord else { return }
    let position = cursor.position
    let (keywords, parameters) = readSelector()
    cursor.skip(until: ["{", ";", "@end", "-", "+"])
    // A definition may have a semicolon before its body.
    if cursor.text(ahead: 1) == "{" { cursor.accept(";") }

    let signature = ObjectiveCNames.signature(of: keywords, hasArguments: !parameters.isEmpty)
    let selector = parameters.isEmpty ? keywords[0] : keywords.map { $0 + ":" }.joined()
    var fact = FunctionFact(
      name: builder.name(signature.name), kind: .method, owner: owner, traits: .exposed,
      selector: builder.name(selector), result: result, position: position)
    if isStatic { fact.traits.insert(.static) }
    if isAction { fact.traits.insert(.action) }
    if fact.name == .initializer { fact.kind = .initializer }
    if fact.name == .deinitializer { fact.kind = .deinitializer }
    addFunction(fact, parameters: parameters, labels: signature.labels)
  }

  /// `void` and `IBAction` give an unknown type, as a Swift function with no result has.
  private func readTypeInParentheses() -> TypeReference {
    let type = cursor.inGroup("(") { declarators.readSingle()?.type } ?? nil
    guard let type, type.name != "void", type.name != "IBAction" else { return TypeReference() }
    return type
  }

  /// Consumes each `keyword:(Type)name`, or else the one word of a method with no arguments.
  private func readSelector() -> (keywords: [String], parameters: [Declarator]) {
    var keywords: [String] = []
    var parameters: [Declarator] = []
    while cursor.text == ":" || cursor.text(ahead: 1) == ":" {
      keywords.append(cursor.isAtWord ? cursor.text : "")
      if cursor.text != ":" { cursor.advance() }
      cursor.advance()
      let type = readTypeInParentheses()
      cursor.accept("__unused")
      parameters.append(Declarator(name: cursor.text, position: cursor.position, type: type))
      cursor.advance()
      cursor.accept("__unused")
    }
    if keywords.isEmpty {
      keywords = [cursor.text]
      cursor.advance()
    }
    return (keywords, parameters)
  }

  /// Reads a C function that has a body, or a `static` variable. Anything else is passed over.
  private func readFunctionOrVariable() {
    guard let declarator = declarators.readSingle(), let name = declarator.name else { return }
    let isPrivate = declarator.qualifiers.contains("static")
    guard cursor.text == "(" else {
      if isPrivate { addProperty(declarator, traits: [.static, .private], strength: nil) }
      return
    }
    let parameters = declarators.readParameters()
    guard cursor.text == "{" else { return }
    let fact = FunctionFact(
      name: builder.name(name), kind: .method, traits: isPrivate ? .private : .public,
      result: declarator.type.name == "void" ? TypeReference() : declarator.type,
      position: declarator.position)
    addFunction(fact, parameters: parameters, labels: parameters.map { _ in "" })
  }

  /// Adds a function, with its body if one begins here.
  private func addFunction(_ fact: FunctionFact, parameters: [Declarator], labels: [String]) {
    var fact = fact
    let parameterFacts = zip(labels, parameters).map {
      ParameterFact(label: builder.name($0), type: $1.type)
    }
    fact.parameters = builder.facts.parameters.appendIndexed(contentsOf: parameterFacts)
    cursor.inGroup("{") {
      let body = ObjectiveCBody(of: fact, cursor: cursor, builder: builder)
      body.code.declareParameters(parameters.map { builder.name($0.name ?? "") })
      ObjectiveCStatements(body: body).lowerToEnd()
      fact.body = builder.facts.instructions.appendIndexed(contentsOf: body.code.instructions)
    }
    builder.facts.functions.append(fact)
  }
}

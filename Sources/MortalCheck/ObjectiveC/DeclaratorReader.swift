/// Reads C's declarations, such as `__weak IBOutlet NSView *left, *right` or `void (^done)(BOOL)`.
///
/// Properties, variables, parameters and casts all share this form. No table of types is at hand,
/// so it goes by the order of the words.
struct DeclaratorReader {
  /// What stands before the first name of a declaration, and holds for all its names.
  struct Specifiers {
    /// The word for the type. It is empty for `typeof(…)`.
    var base = ""
    /// The last type or protocol in `<…>` after that word.
    var argument: String?
    var qualifiers: Set<String> = []
  }

  /// One name of a declaration, with its whole type.
  struct Declarator {
    /// It is `nil` in a cast, or for a parameter with no name.
    var name: String?
    var position: Position
    var type = TypeReference()
    var isPointer = false
    var qualifiers: Set<String> = []

    /// The strength that its qualifiers spell out, also through a macro such as `MY_WEAK`.
    var strength: Strength? {
      let words = qualifiers.map { $0.lowercased() }
      if words.contains(where: { $0.hasSuffix("weak") }) { return .weak }
      if words.contains(where: { $0.hasSuffix("unretained") }) { return .unowned }
      return words.contains("__strong") ? .strong : nil
    }
  }

  /// How many tokens the `<…>` of a type may have. Anything longer is a comparison.
  private static let argumentLimit = 200

  private static let qualifiers = Set(
    """
    const volatile static extern register inline struct enum union oneway nullable nonnull
    null_unspecified _Nullable _Nonnull _Null_unspecified _Nullable_result __nullable __nonnull
    __kindof __weak __strong __block __unsafe_unretained __autoreleasing __unused __bridge
    __bridge_transfer __bridge_retained __attribute__ IBOutlet IBOutletCollection IBInspectable
    """.words)
  private static let typeOperators: Set = ["typeof", "__typeof", "__typeof__", "decltype"]
  /// Words that leave a variable with the type of its value.
  private static let inferredTypes: Set = ["", "id", "auto", "__auto_type", "let", "var"]
  /// A type that is no pointer, and whose name ends like this, is taken for a block's.
  private static let blockSuffixes = "Block Handler Callback _block_t".words

  let cursor: TokenCursor
  let builder: FactBuilder

  /// Whether a word is like `__weak`, `IBOutlet` or `API_AVAILABLE`.
  private static func isQualifier(_ word: String) -> Bool {
    if qualifiers.contains(word) { return true }
    let hasLowercase = word.utf8.contains { (UInt8(ascii: "a")...UInt8(ascii: "z")).contains($0) }
    return !hasLowercase && word.utf8.dropFirst().contains(UInt8(ascii: "_"))
  }

  /// Whether a lone word in parentheses is more likely a type than a variable.
  static func looksLikeType(_ word: String) -> Bool {
    inferredTypes.contains(word) || word.first?.isUppercase == true || word.hasSuffix("_t")
      || Language.plainValues.contains(Name(word))
  }

  // MARK: Specifiers

  /// Returns `nil` if no type is named here. It may then have consumed some qualifiers.
  func readSpecifiers() -> Specifiers? {
    var specifiers = Specifiers()
    var hasBase = false
    while cursor.isAtWord {
      let word = cursor.text
      if Self.typeOperators.contains(word) {
        cursor.advance()
        cursor.inGroup("(") {}
        hasBase = true
      } else if Self.isQualifier(word) {
        readQualifier(into: &specifiers.qualifiers)
      } else if !hasBase || isAtAnotherType {
        // In `unsigned long count`, or after a macro, the last word before the name is the type.
        if hasBase { specifiers.qualifiers.insert(specifiers.base) }
        specifiers.base = word
        hasBase = true
        cursor.advance()
        specifiers.argument = readTypeArguments().last
      } else {
        break
      }
    }
    return hasBase ? specifiers : nil
  }

  /// Whether the current word has a name after it, and so cannot be the name itself.
  private var isAtAnotherType: Bool {
    let next = cursor.text(ahead: 1)
    if next == "*" || next == "<" { return true }
    return cursor.isWord(ahead: 1) && next != "in" && !next.hasPrefix("__")
      && !Self.isQualifier(next)
  }

  private func readQualifier(into qualifiers: inout Set<String>) {
    qualifiers.insert(cursor.text)
    cursor.advance()
    let beginsBlock = cursor.text(ahead: 1) == "^"
    if !beginsBlock { cursor.inGroup("(") {} }
  }

  /// Consumes `<A, B *>` if it is here, and returns the names at its top level.
  func readTypeArguments() -> [String] {
    guard cursor.text == "<" else { return [] }
    let start = cursor.index
    var names: [String] = []
    var depth = 0
    while cursor.index - start < Self.argumentLimit {
      let text = cursor.text
      if text == "<" {
        depth += 1
      } else if text == ">" {
        depth -= 1
      } else if cursor.isAtWord {
        if depth == 1, !Self.isQualifier(text) { names.append(text) }
      } else if !["*", ",", ":", "("].contains(text) {
        break
      }
      cursor.skip()
      if depth == 0 { return names }
    }
    cursor.index = start
    return []
  }

  // MARK: Declarators

  func readDeclarator(after specifiers: Specifiers) -> Declarator {
    var declarator = Declarator(position: cursor.position, qualifiers: specifiers.qualifiers)
    readStars(into: &declarator)
    if cursor.text == "(", cursor.text(ahead: 1) == "^" {
      cursor.inGroup("(") {
        cursor.advance()
        readStars(into: &declarator)
        readName(into: &declarator)
      }
      cursor.inGroup("(") {}
      declarator.type = TypeReference(isFunction: true, returnsNothing: specifiers.base == "void")
      return declarator
    }
    readName(into: &declarator)
    declarator.type = type(of: specifiers, isPointer: declarator.isPointer)
    while cursor.isAtWord, Self.isQualifier(cursor.text) {
      readQualifier(into: &declarator.qualifiers)
    }
    return declarator
  }

  /// Reads a declaration that has a single declarator, as a parameter or a cast does.
  func readSingle() -> Declarator? { readSpecifiers().map(readDeclarator) }

  /// Reads the parameters of a block or a function, if their group begins here.
  func readParameters() -> [Declarator] {
    var parameters: [Declarator] = []
    cursor.inGroup("(") {
      cursor.forEachItem {
        if let parameter = readSingle(), parameter.name != nil { parameters.append(parameter) }
        cursor.skip(until: [","])
        cursor.advance()
      }
    }
    return parameters
  }

  private func readStars(into declarator: inout Declarator) {
    while true {
      if cursor.accept("*") {
        declarator.isPointer = true
      } else if cursor.isAtWord, Self.qualifiers.contains(cursor.text) {
        readQualifier(into: &declarator.qualifiers)
      } else {
        return
      }
    }
  }

  private func readName(into declarator: inout Declarator) {
    guard cursor.isAtWord else { return }
    declarator.name = cursor.text
    declarator.position = cursor.position
    cursor.advance()
  }

  private func type(of specifiers: Specifiers, isPointer: Bool) -> TypeReference {
    let base = specifiers.base
    let argument = specifiers.argument.map(reference) ?? TypeReference()
    if ObjectiveCNames.collectionClasses.contains(base) { return argument.collection }
    // `id<Protocol>` is known by its protocol.
    if Self.inferredTypes.contains(base) { return argument }
    if !isPointer, Self.blockSuffixes.contains(where: base.hasSuffix) {
      return TypeReference(isFunction: true)
    }
    return reference(to: base)
  }

  func reference(to typeName: String) -> TypeReference {
    guard !Self.inferredTypes.contains(typeName) else { return TypeReference() }
    return TypeReference(name: builder.name(ObjectiveCNames.type(typeName)))
  }
}

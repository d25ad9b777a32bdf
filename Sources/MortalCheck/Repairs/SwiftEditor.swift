internal import SwiftSyntax

/// Works out the changes to the text of a Swift file that make a repair.
struct SwiftEditor: SourceEditor {
  private let tree: SourceFileSyntax
  private let lineEnd: String

  /// - Parameter code: Source that has been parsed before, with no error.
  init(code: [UInt8]) {
    tree = SwiftExtractor.tree(of: code)
    let fromFirstLineEnd = code.drop { $0 != UInt8(ascii: "\n") && $0 != UInt8(ascii: "\r") }
    lineEnd = ["\r\n", "\r"].first { fromFirstLineEnd.starts(with: $0.utf8) } ?? "\n"
  }

  func changes(for repair: Repair.Kind, at offset: Int) throws(Obstacle) -> [TextChange] {
    guard let token = tree.token(at: AbsolutePosition(utf8Offset: offset)) else { throw .noEdit }
    switch repair {
    case .captureWeakly(let captures, let isKnownVoid):
      guard let closure = token.parent?.as(ClosureExprSyntax.self) else { throw .noEdit }
      let editor = ClosureEditor(closure: closure, lineEnd: lineEnd)
      return try editor.weaken(captures, isKnownVoid: isKnownVoid)
    case .wrapMethod(let labels): return try Self.wrap(method: token, labels: labels)
    case .declareWeak: return try Self.declareWeak(token)
    case .declareStrong: return try Self.declareStrong(token)
    }
  }

  // MARK: Methods

  /// Replaces `send` or `self.send`, where that is assigned or is an argument.
  private static func wrap(method token: TokenSyntax, labels: [String]) throws(Obstacle)
    -> [TextChange]
  {
    guard let reference = token.parent?.as(DeclReferenceExprSyntax.self) else { throw .methodUse }
    var expression = Syntax(reference)
    if let access = reference.parent?.as(MemberAccessExprSyntax.self) {
      guard access.base?.trimmedDescription == "self" else { throw .methodUse }
      expression = Syntax(access)
    }
    // In a closure, `self` may be optional already, and `$0` has another meaning.
    guard !expression.ancestors.contains(where: { $0.is(ClosureExprSyntax.self) }),
      expression.parent?.is(LabeledExprSyntax.self) == true
        || expression.previousToken(viewMode: .sourceAccurate)?.tokenKind == .equal
    else { throw .methodUse }
    let arguments = labels.enumerated().map { index, label in
      label.isEmpty ? "$\(index)" : "\(label): $\(index)"
    }
    let call = "self?.\(token.text)(\(arguments.joined(separator: ", ")))"
    return [TextChange(range: expression.textRange, text: "{ [weak self] in \(call) }")]
  }

  // MARK: Properties

  /// The declaration of a property, if it declares no other.
  private static func declaration(of name: TokenSyntax) -> VariableDeclSyntax? {
    let declaration = name.ancestors.lazy.compactMap { $0.as(VariableDeclSyntax.self) }.first
    return declaration?.bindings.count == 1 ? declaration : nil
  }

  /// Only an optional `var` can be weak.
  private static func declareWeak(_ name: TokenSyntax) throws(Obstacle) -> [TextChange] {
    guard let declaration = declaration(of: name), declaration.bindingSpecifier.text == "var",
      let type = declaration.bindings.first?.typeAnnotation?.type,
      type.is(OptionalTypeSyntax.self) || type.is(ImplicitlyUnwrappedOptionalTypeSyntax.self),
      // A wrapper such as `@Published` cannot be weak.
      declaration.attributes.allSatisfy({ ["@IBOutlet", "@objc"].contains($0.trimmedDescription) })
    else { throw .declaration }
    if let unowned = declaration.modifiers.first(where: { $0.name.text == "unowned" }) {
      return [TextChange(range: unowned.textRange, text: "weak")]
    }
    return [.insert("weak ", at: declaration.bindingSpecifier.textRange.lowerBound)]
  }

  private static func declareStrong(_ name: TokenSyntax) throws(Obstacle) -> [TextChange] {
    guard let weak = declaration(of: name)?.modifiers.first(where: { $0.name.text == "weak" })
    else { throw .declaration }
    let hasComment = weak.trailingTrivia.contains { !$0.isWhitespace }
    let end = hasComment ? weak.textRange.upperBound : weak.endPosition.utf8Offset
    return [TextChange(range: weak.textRange.lowerBound..<end, text: "")]
  }
}

extension SyntaxProtocol {
  /// The offsets of its text, without the space and the comments around that.
  var textRange: Range<Int> {
    positionAfterSkippingLeadingTrivia.utf8Offset..<endPositionBeforeTrailingTrivia.utf8Offset
  }

  /// The nodes around it, the nearest first.
  var ancestors: some Sequence<Syntax> { sequence(first: Syntax(self), next: \.parent).dropFirst() }
}

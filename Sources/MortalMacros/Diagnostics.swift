import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxMacros

extension MacroExpansionContext {
  func refuse(_ node: some SyntaxProtocol, _ message: String, fixes: [FixIt] = []) {
    diagnose(Diagnostic(node: node, message: MacroExpansionErrorMessage(message), fixIts: fixes))
  }

  /// Reports what keeps a property from being archived, unless that is meant.
  ///
  /// - Parameter codingKeys: The cases of the type's `CodingKeys`, if its body has that enum.
  func diagnose(_ property: Property, codingKeys: CodingKeyList?) {
    let pattern = property.binding.pattern
    let leaveOut = property.declaration.adding("NotArchived")
    let name = "'\(pattern.trimmed)'"
    if property.isLeftOut {
      if !property.hasDefault {
        refuse(pattern, "\(name) is not archived, so it needs a default value")
      }
    } else if property.isLazy {
      refuse(
        pattern,
        "\(name) is lazy, so it cannot be saved without being computed; "
          + "mark it @NotArchived if it is a cache, or remove 'lazy' to save it",
        fixes: [leaveOut])
    } else if let reason = property.type?.reasonNotArchivable {
      refuse(
        pattern, "\(name) cannot be archived: \(reason), or mark it @NotArchived", fixes: [leaveOut]
      )
    } else if property.isFixed, !property.isConstant {
      refuse(
        pattern,
        "\(name) is a let with a value, which loading cannot replace; "
          + "make it a var, set it in an initialiser, or mark it @NotArchived",
        fixes: [property.declaration.makingVariable, leaveOut])
    } else if property.name == nil {
      refuse(pattern, "declare each property of \(name) by itself")
    } else if property.isConditional {
      refuse(
        pattern, "\(name) is inside #if; move it out, or mark it @NotArchived", fixes: [leaveOut])
    } else if let key = property.name?.bareName, !property.isMarked, codingKeys?.has(key) == false {
      refuse(
        pattern,
        "CodingKeys leaves \(name) out; mark it @NotArchived, or give it an @ArchiveKey to save it",
        fixes: [leaveOut, property.declaration.adding("ArchiveKey(\(key.debugDescription))")])
    }
  }

  /// Code that fails to compile, at `node`'s line, unless `expression` may be archived.
  func check(_ expression: String, with overload: String, at node: some SyntaxProtocol) -> String {
    // The compiler shows this line under its error, so it names the property.
    let name = node.trimmedDescription.prefix { !$0.isNewline }
    let call = "MortalArchive._TypeCheck.\(overload)(\(expression))  // \(name)\n"
    guard let place = location(of: node, at: .afterLeadingTrivia, filePathMode: .filePath) else {
      return call
    }
    return
      "\n#sourceLocation(file: \(place.file), line: \(place.line))\n\(call)#sourceLocation()\n"
  }

  /// Statements that check each type inside `type`, and tell the schema of its existentials.
  func checks(of type: TypeSyntax, owns: Bool = true, at node: some SyntaxProtocol) -> [String] {
    type.leaves.flatMap { leaf -> [String] in
      guard let constraint = leaf.as(SomeOrAnyTypeSyntax.self)?.constraint else {
        return [
          "_ = { (value: \(leaf)) in \(check("value", with: owns ? "value" : "reference", at: node)) }"
        ]
      }
      return [
        "_ = { (value: \(leaf)) in \(check("value", with: "existential", at: node)) }",
        "schema.existential((\(leaf)).self) { $0 is any (\(constraint)).Type }",
      ]
    }
  }
}

extension VariableDeclSyntax {
  fileprivate func adding(_ source: String) -> FixIt {
    var changed = with(\.leadingTrivia, [])
    let attribute = AttributeSyntax("@\(raw: source)")
      .with(\.leadingTrivia, leadingTrivia).with(\.trailingTrivia, .space)
    changed.attributes.insert(.attribute(attribute), at: changed.attributes.startIndex)
    return fix("add @\(source)", changed)
  }

  fileprivate var makingVariable: FixIt {
    fix("change 'let' to 'var'", with(\.bindingSpecifier.tokenKind, .keyword(.var)))
  }

  private func fix(_ message: String, _ changed: VariableDeclSyntax) -> FixIt {
    .replace(message: MacroExpansionFixItMessage(message), oldNode: self, newNode: changed)
  }
}

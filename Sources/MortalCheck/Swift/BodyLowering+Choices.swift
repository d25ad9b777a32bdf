internal import SwiftSyntax

/// `if` and `switch`, as statements or as expressions.
extension BodyLowering {
  func lower(_ choice: IfExprSyntax) -> Slot? {
    let (start, jumps) = (instructions.count, exits.jumps)
    var (first, second, bodyStart) = (Slot?.none, Slot?.none, start)
    inBranch(afterEnd: Self.mentionsCancelling(choice.conditions)) {
      lower(choice.conditions)
      assume(choice.conditions, are: true)
      bodyStart = instructions.count
      first = lowerValue(of: choice.body.statements)
    }
    let middle = instructions.count
    switch choice.elseBody {
    case .codeBlock(let block):
      inBranch {
        assume(choice.conditions, are: false)
        second = lowerValue(of: block.statements)
      }
    case .ifExpr(let next):
      inScope {
        assume(choice.conditions, are: false)
        second = lower(ExprSyntax(next))
      }
    default:
      // `if let timer { timer.invalidate() }` does just what `timer?.invalidate()` does.
      if exits.jumps == jumps, onlyTidiesUp(from: start) { mergeStretch(from: start) }
      if choice.body.statements.last?.item.is(ReturnStmtSyntax.self) == true {
        if closureStart == 0 { emit(.excludes(Run(bodyStart..<middle), upTo: .max)) }
        assume(choice.conditions, are: false)
      }
      return nil
    }
    emit(.excludes(Run(bodyStart..<middle), upTo: Slot(instructions.count)))
    return either(first, second)
  }

  func lower(_ choice: SwitchExprSyntax) -> Slot? {
    let (subject, wasInSwitch) = (lower(choice.subject), exits.isInSwitch)
    exits.isInSwitch = true
    let branches = lower(choice.cases, subject: subject)
    exits.isInSwitch = wasInSwitch
    let end = Slot(instructions.count)
    for branch in branches.dropLast() where branch.slots.count > 1 {
      emit(.excludes(Run(branch.slots), upTo: end))
    }
    return branches.map(\.value).reduce(nil, either)
  }

  private func lower(_ cases: SwitchCaseListSyntax, subject: Slot?) -> [(
    slots: Range<Int>, value: Slot?
  )] {
    var branches: [(slots: Range<Int>, value: Slot?)] = []
    for element in cases {
      switch element {
      case .switchCase(let branch):
        inBranch {
          let start = instructions.count
          if case .case(let label) = branch.label {
            for item in label.caseItems {
              bind(item.pattern, to: subject)
              _ = item.whereClause.map { lower($0.condition) }
            }
          }
          let value = lowerValue(of: branch.statements)
          branches.append((start..<instructions.count, value))
        }
      case .ifConfigDecl(let conditional):
        for case .switchCases(let cases) in conditional.clauses.compactMap(\.elements) {
          branches += lower(cases, subject: subject)
        }
      @unknown default: break
      }
    }
    return branches
  }

  /// The parameter that a condition such as `flag` or `!flag` tests.
  func flag(testedBy test: ExprSyntax) -> (parameter: Int32, isNegated: Bool)? {
    let negation = test.as(PrefixOperatorExprSyntax.self)
    guard let name = (negation?.expression ?? test).as(DeclReferenceExprSyntax.self)?.baseName,
      let variable = variable(extractor.name(name)),
      case .declare(_, let value?, _, _) = instructions[Int(variable)].operation,
      case .parameter(let index) = instructions[Int(value)].operation
    else { return nil }
    return (index, negation != nil)
  }

  /// Whether the instructions from `start` on test for `nil`, and then only stop or clear things.
  private func onlyTidiesUp(from start: Int) -> Bool {
    guard instructions.count - start < 16 else { return false }
    var isTested = false
    for instruction in instructions[start...] {
      switch instruction.operation {
      case .unwrap(isChecked: true): isTested = true
      case .call(let name, _, _) where Frameworks.releasingCalls.contains(name): continue
      case .store(_, _, let value?):
        guard case .constant = instructions[Int(value)].operation else { return false }
      case .call, .beginClosure, .store: return false
      default: continue
      }
    }
    return isTested
  }
}

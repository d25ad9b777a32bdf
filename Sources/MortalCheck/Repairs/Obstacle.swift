/// Why `--fix` leaves a finding alone. The cases are in the order in which a report lists them.
enum Obstacle: String, Error, CaseIterable {
  case onlyOwner = "the reference may be all that keeps the object alive"
  case unclearOwner = "neither object is clearly the owner"
  case completion = "the closure signals that work is complete, and a weak capture could skip that"
  case closureResult = "the closure may return a value, and would need one for a freed object"
  case captureSyntax = "the closure uses the variable in a way that a weak capture would break"
  case localFunction = "a local function has no capture list"
  case methodSignature = "the method is async, throws, returns a value or is overloaded"
  case methodUse = "the method is not a plain argument or assignment outside a closure"
  case block = "an Objective-C block can use self through a macro, where an edit would miss it"
  case declaration =
    "the property's declaration needs more than one change, as a let or a non-optional type does"
  case timing = "only you know when the work should end"
  case noEdit = "there is no automatic fix for this kind of finding"
  case file = "the file has a syntax error, has changed, or is not among the given paths"
  case suspect = "a suspect finding may be correct code"
}

/// The repair for a finding, or the reason why there is none.
typealias RepairDecision = Result<Repair, Obstacle>

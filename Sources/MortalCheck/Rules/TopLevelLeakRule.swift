import MortalNib
import MortalReport

/// A legacy Mac call loads a nib, and nothing balances the extra retain on its top-level objects.
enum TopLevelLeakRule: CheckRule {
  static let rule = Rule.topLevelLeak

  static func findings(in evidence: Evidence) -> [Finding] {
    evidence.analysis.usage.legacyNibLoads.compactMap { load in
      let (function, project) = (load.moment.function, evidence.project)
      let span = function.owner.map(evidence.lifetimes.span) ?? .mortal
      guard span != .immortal, !isReleased(load, in: evidence), canLeak(load, in: evidence) else {
        return nil
      }
      let (caller, call) = (
        project.spelling(of: function), project.spelling(of: load.call, in: function.file)
      )
      let site = load.moment.place.location
      return finding(
        "\(call) gives each top-level object an extra retain, and nothing releases it",
        at: site,
        chain: [
          ChainLink(
            holder: caller, shortHolder: caller, via: call, phrase: "retains, through \(call)",
            location: site)
        ],
        target: "the nib's top-level objects",
        fix:
          "load with loadNibNamed:owner:topLevelObjects: or instantiateWithOwner:topLevelObjects:, and keep the objects",
        doubt: span == .mortal ? nil : "its owner may be meant to last for ever")
    }
  }

  /// Any release by hand in the class may be the one that balances it.
  private static func isReleased(_ load: Usage.NibLoad, in evidence: Evidence) -> Bool {
    let caller = load.moment.function
    return evidence.analysis.usage.manualReleases.contains {
      $0.function === caller
        || caller.owner != nil && $0.function.owner === caller.owner
          && ($0.function.fact.kind == .deinitializer
            || $0.function.file.facts.header.countsReferencesByHand)
    }
  }

  /// A window that is released when it closes balances its own retain.
  private static func canLeak(_ load: Usage.NibLoad, in evidence: Evidence) -> Bool {
    let named = evidence.nibs.filter { Name(String($0.path.fileStem)) == load.nib }
    return named.isEmpty
      || named.contains { nib in
        nib.nib.verdicts(under: .legacyMac).contains {
          $0.fate == .leakedUnlessReleased
            && !nib.nib.objects[$0.object].traits.contains(.releasedWhenClosed)
        }
      }
  }
}

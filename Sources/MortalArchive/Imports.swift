// `Data`, `Date`, `URL` and `UUID` are part of this module's interface. The rest of Foundation is
// left out where it can be, since loading it would slow the start of every `mortal` command.
#if canImport(FoundationEssentials)
  @_exported import FoundationEssentials
#else
  @_exported import Foundation
#endif

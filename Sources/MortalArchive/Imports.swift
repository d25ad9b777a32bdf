// `Data`, `Date`, `URL` and `UUID` are part of this module's interface. Only the files that deal
// with its classes import the rest of Foundation.
#if canImport(FoundationEssentials)
  @_exported import FoundationEssentials
#else
  @_exported import Foundation
#endif

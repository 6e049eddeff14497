// Generated from schemas/places.schema.json by `npm run generate`. Do not edit.

/**
 * The group variables that make a group an organization, a site or a network.
 */
export interface Places {
  ordain_organization?: {
    /**
     * The group's name, unless given.
     */
    name?: string;
    description?: string;
    domain?: string;
    contact?: string;
    /**
     * Anything else.
     */
    data?: {
      [k: string]: unknown;
    };
  };
  ordain_site?: {
    /**
     * The group's name, unless given.
     */
    name?: string;
    description?: string;
    location?: string;
    timezone?: string;
    domain?: string;
    contact?: string;
    /**
     * IP addresses.
     */
    dns?: string[];
    ntp?: string[];
    /**
     * Anything else.
     */
    data?: {
      [k: string]: unknown;
    };
  };
  ordain_network?: {
    /**
     * The group's name, unless given.
     */
    name?: string;
    description?: string;
    /**
     * Such as 192.0.2.0/24.
     */
    cidr?: string;
    /**
     * An IP address inside cidr.
     */
    gateway?: string;
    domain?: string;
    /**
     * IP addresses.
     */
    dns?: string[];
    vlan?: number;
    mtu?: number;
    /**
     * Anything else.
     */
    data?: {
      [k: string]: unknown;
    };
  };
  [k: string]: unknown;
}

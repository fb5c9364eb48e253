% The cars of the trains in trains.csv.

has_car(t1, c1). has_car(t1, c2). has_car(t2, c3). has_car(t2, c4). has_car(t2, c5).
has_car(t3, c6). has_car(t3, c7). has_car(t3, c8). has_car(t4, c9). has_car(t4, c10).
has_car(t5, c11). has_car(t5, c12). has_car(t5, c13). has_car(t6, c14). has_car(t6, c15).
has_car(t7, c16). has_car(t7, c17). has_car(t8, c18). has_car(t8, c19). has_car(t8, c20).
has_car(t9, c21). has_car(t9, c22). has_car(t10, c23). has_car(t10, c24). has_car(t10, c25).
has_car(t11, c26). has_car(t11, c27). has_car(t11, c28). has_car(t12, c29). has_car(t12, c30).
has_car(t13, c31). has_car(t13, c32). has_car(t13, c33). has_car(t14, c34). has_car(t14, c35).
has_car(t15, c36). has_car(t15, c37). has_car(t16, c38). has_car(t16, c39). has_car(t16, c40).
has_car(t17, c41). has_car(t17, c42). has_car(t17, c43). has_car(t18, c44). has_car(t18, c45).
has_car(t18, c46). has_car(t19, c47). has_car(t19, c48). has_car(t20, c49). has_car(t20, c50).
has_car(t20, c51). has_car(t21, c52). has_car(t21, c53). has_car(t21, c54). has_car(t22, c55).
has_car(t22, c56). has_car(t23, c57). has_car(t23, c58). has_car(t23, c59). has_car(t24, c60).
has_car(t24, c61). has_car(t25, c62). has_car(t25, c63). has_car(t25, c64). has_car(t26, c65).
has_car(t26, c66). has_car(t27, c67). has_car(t27, c68). has_car(t27, c69). has_car(t28, c70).
has_car(t28, c71). has_car(t29, c72). has_car(t29, c73). has_car(t29, c74). has_car(t30, c75).
has_car(t30, c76). has_car(t31, c77). has_car(t31, c78). has_car(t32, c79). has_car(t32, c80).
has_car(t32, c81). has_car(t33, c82). has_car(t33, c83). has_car(t34, c84). has_car(t34, c85).
has_car(t34, c86). has_car(t35, c87). has_car(t35, c88). has_car(t35, c89). has_car(t36, c90).
has_car(t36, c91). has_car(t36, c92). has_car(t37, c93). has_car(t37, c94). has_car(t38, c95).
has_car(t38, c96). has_car(t39, c97). has_car(t39, c98). has_car(t40, c99). has_car(t40, c100).

short(c2). short(c4). short(c5). short(c6). short(c11). short(c15). short(c16). short(c18).
short(c20). short(c25). short(c27). short(c29). short(c31). short(c32). short(c35). short(c37).
short(c38). short(c41). short(c42). short(c43). short(c45). short(c46). short(c48). short(c50).
short(c51). short(c53). short(c56). short(c58). short(c60). short(c61). short(c67). short(c68).
short(c69). short(c71). short(c72). short(c73). short(c75). short(c76). short(c77). short(c78).
short(c81). short(c82). short(c84). short(c86). short(c87). short(c88). short(c89). short(c91).
short(c92). short(c93). short(c94). short(c95). short(c96). short(c100).

long(c1). long(c3). long(c7). long(c8). long(c9). long(c10). long(c12). long(c13). long(c14).
long(c17). long(c19). long(c21). long(c22). long(c23). long(c24). long(c26). long(c28).
long(c30). long(c33). long(c34). long(c36). long(c39). long(c40). long(c44). long(c47).
long(c49). long(c52). long(c54). long(c55). long(c57). long(c59). long(c62). long(c63).
long(c64). long(c65). long(c66). long(c70). long(c74). long(c79). long(c80). long(c83).
long(c85). long(c90). long(c97). long(c98). long(c99).

closed(c2). closed(c7). closed(c8). closed(c11). closed(c15). closed(c19). closed(c21).
closed(c22). closed(c23). closed(c25). closed(c29). closed(c30). closed(c32). closed(c36).
closed(c37). closed(c38). closed(c39). closed(c40). closed(c41). closed(c44). closed(c45).
closed(c49). closed(c50). closed(c52). closed(c54). closed(c56). closed(c57). closed(c58).
closed(c59). closed(c61). closed(c62). closed(c64). closed(c65). closed(c67). closed(c69).
closed(c70). closed(c72). closed(c73). closed(c74). closed(c77). closed(c83). closed(c84).
closed(c88). closed(c90). closed(c91). closed(c92). closed(c95).

open_top(c1). open_top(c3). open_top(c4). open_top(c5). open_top(c6). open_top(c9).
open_top(c10). open_top(c12). open_top(c13). open_top(c14). open_top(c16). open_top(c17).
open_top(c18). open_top(c20). open_top(c24). open_top(c26). open_top(c27). open_top(c28).
open_top(c31). open_top(c33). open_top(c34). open_top(c35). open_top(c42). open_top(c43).
open_top(c46). open_top(c47). open_top(c48). open_top(c51). open_top(c53). open_top(c55).
open_top(c60). open_top(c63). open_top(c66). open_top(c68). open_top(c71). open_top(c75).
open_top(c76). open_top(c78). open_top(c79). open_top(c80). open_top(c81). open_top(c82).
open_top(c85). open_top(c86). open_top(c87). open_top(c89). open_top(c93). open_top(c94).
open_top(c96). open_top(c97). open_top(c98). open_top(c99). open_top(c100).

wheels(c1, 2). wheels(c2, 3). wheels(c3, 2). wheels(c4, 3). wheels(c5, 2). wheels(c6, 2).
wheels(c7, 2). wheels(c8, 3). wheels(c9, 2). wheels(c10, 2). wheels(c11, 3). wheels(c12, 3).
wheels(c13, 2). wheels(c14, 3). wheels(c15, 3). wheels(c16, 3). wheels(c17, 2). wheels(c18, 3).
wheels(c19, 3). wheels(c20, 2). wheels(c21, 3). wheels(c22, 3). wheels(c23, 2). wheels(c24, 2).
wheels(c25, 3). wheels(c26, 2). wheels(c27, 2). wheels(c28, 3). wheels(c29, 2). wheels(c30, 3).
wheels(c31, 3). wheels(c32, 2). wheels(c33, 2). wheels(c34, 3). wheels(c35, 2). wheels(c36, 3).
wheels(c37, 2). wheels(c38, 3). wheels(c39, 3). wheels(c40, 3). wheels(c41, 3). wheels(c42, 3).
wheels(c43, 2). wheels(c44, 2). wheels(c45, 2). wheels(c46, 3). wheels(c47, 3). wheels(c48, 3).
wheels(c49, 3). wheels(c50, 2). wheels(c51, 3). wheels(c52, 3). wheels(c53, 2). wheels(c54, 3).
wheels(c55, 2). wheels(c56, 2). wheels(c57, 3). wheels(c58, 3). wheels(c59, 3). wheels(c60, 2).
wheels(c61, 2). wheels(c62, 3). wheels(c63, 2). wheels(c64, 2). wheels(c65, 3). wheels(c66, 3).
wheels(c67, 3). wheels(c68, 2). wheels(c69, 3). wheels(c70, 3). wheels(c71, 2). wheels(c72, 2).
wheels(c73, 2). wheels(c74, 2). wheels(c75, 2). wheels(c76, 3). wheels(c77, 2). wheels(c78, 3).
wheels(c79, 3). wheels(c80, 3). wheels(c81, 2). wheels(c82, 3). wheels(c83, 3). wheels(c84, 3).
wheels(c85, 2). wheels(c86, 3). wheels(c87, 3). wheels(c88, 3). wheels(c89, 2). wheels(c90, 3).
wheels(c91, 3). wheels(c92, 2). wheels(c93, 3). wheels(c94, 2). wheels(c95, 3). wheels(c96, 2).
wheels(c97, 2). wheels(c98, 2). wheels(c99, 3). wheels(c100, 3).
